# expect: FiberItem allocated=3000 live=1000
# Allocates in fibers that switch at every object, in external enumerators, and in fibers that are dropped
# while suspended.
class FiberItem; end
$kept = []
fibers = Array.new(10) { Fiber.new { 100.times { Fiber.yield($kept << FiberItem.new) } } }
100.times { fibers.each(&:resume) }
Thread.new do
  items = Enumerator.new { |out| loop { out << FiberItem.new } }
  1000.times { items.next }
  10.times do
    100.times { Fiber.new { FiberItem.new.then { Fiber.yield } }.resume }
    GC.start
  end
end.join
puts "ok"
