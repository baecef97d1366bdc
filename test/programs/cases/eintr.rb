# expect: BlockingCallItem allocated=2000 live=2000
# Calls poll and usleep through Fiddle with no retry while another thread burns CPU; SA_RESTART does not cover
# them, so a signal to the blocked thread fails the run.
require "fiddle"
class BlockingCallItem; end
int = Fiddle::TYPE_INT
poll = Fiddle::Function.new(Fiddle::Handle::DEFAULT["poll"], [Fiddle::TYPE_VOIDP, Fiddle::TYPE_LONG, int], int)
usleep = Fiddle::Function.new(Fiddle::Handle::DEFAULT["usleep"], [int], int)
$kept = []
failures = []
stop = false
burner = Thread.new do
  until stop
    20_000.times {}
    Thread.pass
  end
end
10.times do
  200.times { $kept << BlockingCallItem.new }
  failures << [:poll, Fiddle.last_error] if poll.call(nil, 0, 20) != 0
  failures << [:usleep, Fiddle.last_error] if usleep.call(20_000) != 0
end
stop = true
burner.join
abort "interrupted #{failures.size} of 20 calls: #{failures.tally}" unless failures.empty?
puts "ok"
