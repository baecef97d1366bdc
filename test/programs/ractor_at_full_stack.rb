# Allocates with a nearly full machine stack, again and again, while another Ractor keeps starting GCs. Then it
# overflows the stack beside that Ractor. Marshal.load recurses in C, and never checks the stack.
Warning[:experimental] = false
class AfterFullStackItem; end

def fits?(depth)
  nested_arrays = "\x04\x08#{"[\x06" * depth}0"
  Fiber.new { Marshal.load(nested_arrays) }.resume # rubocop:disable Security/MarshalLoad
rescue SystemStackError
  false
end

TOO_DEEP = (1..100_000).bsearch { |depth| !fits?(depth) }
# That leaves 10 kB, of which Ruby needs some to stop for the other Ractor.
NEARLY_ALL = TOO_DEEP - (TOO_DEEP * 10_240 / RubyVM::DEFAULT_PARAMS[:fiber_machine_stack_size])

# Yields while another Ractor collects, and returns that Ractor, which then waits for a message.
def beside_collections
  collector = Ractor.new do
    rounds = Thread.new { loop { GC.start(full_mark: false) } }
    port = Ractor.receive
    rounds.kill.join
    port << :resting
    Ractor.receive
  end
  deadline = Time.now + 2
  yield until Time.now > deadline
  Ractor::Port.new.tap { |port| collector.send(port) }.receive
  collector
end

def strain_the_stack
  collector = beside_collections { fits?(NEARLY_ALL) or abort "it overflowed" }
  3.times { abort "it did not overflow" if fits?(2 * TOO_DEEP) }
  abort "the GC was left disabled" if GC.enable
  GC.start
  Thread.new { 5000.times { AfterFullStackItem.new } }.join
  collector.send(:end).join
  puts "ok"
end
