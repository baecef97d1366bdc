# Leaves one object in twenty alive on every page, and then compacts. Prints the two collections' numbers.
class Survivor; end
Thread.new do
  everything = Array.new(300_000) { Survivor.new }
  $kept = everything.select.with_index { |_, i| (i % 20).zero? }
  everything.clear
end.join
GC.start
puts GC.count
GC.compact
GC.start
puts GC.count
