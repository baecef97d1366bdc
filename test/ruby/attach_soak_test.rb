# frozen_string_literal: true

require_relative "attach_helper"

# Attaches at random moments, from a process's start on. bin/soak does it 200 times on each Ruby.
class AttachSoakTest < AttachTest
  PROGRAM = <<~'RUBY'
    queue = SizedQueue.new(4)
    reader, writer = IO.pipe
    threads = [
      -> { queue << Array.new(2000) { |i| "item #{i}" } },
      -> { queue.pop.each_with_index.all? { |item, i| item == "item #{i}" } or abort "an item is wrong" },
      -> { writer.write("x" * 100_000) && sleep(0.003) },
      -> { reader.read(100_000).count("x") == 100_000 or abort "a read is wrong" },
      -> { CCalls.waits.zero? or abort "a call of a thread failed" }
    ].sample(rand(2) * 5).map { |work| Thread.new { loop { work.call } } }
    chores = [-> { CCalls.keeps_registers? or abort "a register changed" }, -> { GC.start }, -> { sleep 0.05 },
              -> { CCalls.waits.zero? or abort "a call failed" }, -> { Fiber.new { 20_000.times { [_1] } }.resume },
              -> { (1..100_000).sum { _1 * 2.0 } == 10_000_100_000 or abort "a sum is wrong" }].sample(rand(1..3))
    chores.sample.call until IO.select([$stdin], [], [], 0)
    exit threads.all?(&:alive?)
  RUBY

  def test_every_attach_records_and_every_program_ends_well
    write("main.rb", PROGRAM)
    Integer(ENV.fetch("ATTACHES", 4)).times { |turn| attach_once(JITS[turn % JITS.size]) }
    report_stops if ENV.key?("ATTACHES")
  end

  private

  def attach_once(jit)
    their_input, input = IO.pipe
    @launched = launch(RUBY, *jit, "-r#{helper("c_calls")}", "main.rb", in: their_input, err: path("stderr.txt"))
    wait_until { File.read("/proc/#{@launched}/maps").include?("libc.") }
    sleep (rand**2) * 0.6
    attach(@launched, *[%w[--alloc=light], %w[--snapshot], %w[--time=wall --alloc=exact], []].sample,
           env: spying(stops: path("stops"))) { sleep rand * 0.2 }

    assert_equal [true], completeness
    assert_ends_well Program.new(@launched, input)
    their_input.close
  end

  def report_stops
    stops = File.readlines(path("stops")).map { _1.to_i / 1000.0 }.sort
    puts format("Ruby %s: %d stops, median %.2f ms, 99%% %.2f ms, longest %.2f ms",
                RUBY_VERSION, stops.size, stops[stops.size / 2], stops[stops.size * 99 / 100], stops.last)
  end
end
