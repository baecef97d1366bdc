# expect: StressItem allocated=40 live=40
# Under GC.stress a collection runs inside each allocator, so a profiler that sizes live objects during a GC
# meets half-built ones and crashes.
class StressItem; end
$kept = []
GC.stress = 1 # minor collections only
10.times do |i|
  [ObjectSpace::WeakMap.new, Fiber.new { i }, Class.new, Regexp.new("a#{i}"), Queue.new]
  4.times { $kept << StressItem.new }
end
GC.stress = false
puts "ok"
