# Recursion through C allocates at every level until the machine stack overflows. Ruby raises from its SIGSEGV
# handler, which must not land inside a hook.
class AfterOverflowItem; end
def bottomless(depth) = [depth].each { |n| "#{n} deep".then { bottomless(n + 1) } }
nested = []
100_000.times { nested = [nested] }
overflows = 0
[-> { bottomless(0) }, -> { nested.inspect }, -> { Marshal.dump(nested) }].cycle(2) do |recursion|
  Fiber.new do
    recursion.call
  rescue SystemStackError
    overflows += 1
  end.resume
end
abort "#{overflows} overflows" unless overflows == 6
abort "the GC was left disabled" if GC.enable
GC.start
Thread.new { 5000.times { AfterOverflowItem.new } }.join
puts "ok"
