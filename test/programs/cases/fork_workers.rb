# expect: ForkParentItem allocated=1500 live=1500
# Forks four workers that leave in different ways while another thread allocates; none may hang, overwrite the
# parent's output or recount its objects.
# expect-children: ForkChildItem allocated=8000
class ForkParentItem; end
class ForkChildItem; end
def child_work = 2000.times { ForkChildItem.new }
$kept = Array.new(1000) { ForkParentItem.new }
stop = false
noise = Thread.new do
  until stop
    Array.new(50) { +"x" }
    Thread.pass
  end
end
pids = [fork { child_work }, fork { child_work and exit 3 }, fork { child_work and exit!(4) }]
pid = fork
unless pid
  child_work
  exit 5
end
codes = (pids << pid).map { |child| Process.wait2(child).last.exitstatus }
stop = true
noise.join
500.times { $kept << ForkParentItem.new }
abort "bad exit codes: #{codes}" unless codes == [0, 3, 4, 5]
puts "ok"
