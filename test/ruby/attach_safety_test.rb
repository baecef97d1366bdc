# frozen_string_literal: true

require_relative "attach_helper"

# Attaching harms no program, wherever its main thread is and whenever the tracer dies.
class AttachSafetyTest < AttachTest
  # Each returns "go" once that line comes, and at no other time.
  WAITS = {
    sleep: "main = Thread.current; Thread.new { $line = gets; main.wakeup }; sleep; $line",
    timed_sleep: "main = Thread.current; Thread.new { $line = gets; main.wakeup }; sleep 900; $line",
    queue: "queue = Queue.new; Thread.new { queue << gets }; queue.pop",
    join: "Thread.new { gets }.value",
    select: "IO.select([$stdin]) && $stdin.read_nonblock(9)",
    read: "$stdin.nonblock = false; $stdin.readpartial(9)",
    accept: "server = UNIXServer.new('socket'); Thread.new { $line = gets; UNIXSocket.new('socket') }
             server.accept; $line",
    child: "Process.wait(spawn('head -n 1 > line')); File.read('line')"
  }.freeze

  WAITS.each do |name, code|
    define_method("test_a_process_that_is_asleep_in_#{name}_sleeps_on") do
      program = plain_ruby("require 'socket'\nrequire 'io/nonblock'\nputs $$\nputs((#{code}))")
      wait_until_asleep(program.pid)
      attach(program.pid)

      assert_equal [true], completeness
      assert_equal "go", program.ask("go")
      assert_ends_well program
    end
  end

  def test_it_keeps_nothing_alive_that_the_interrupted_method_held
    program = plain_ruby(<<~RUBY)
      class Held; end
      def spin = (held = Array.new(1000) { Held.new }; i = 0; i += 1 until $done)
      Thread.new { puts $$; $done = gets }
      Fiber.new { spin }.resume
      2.times { GC.start }
      p ObjectSpace.each_object(Held).count < 500
    RUBY
    attach(program.pid)

    assert_equal "true", program.ask("go")
  end

  def test_no_system_call_of_an_extension_fails
    5.times do
      program = with_c_calls("puts $$\nerrors = []\nerrors |= [CCalls.waits] until IO.select([$stdin], [], [], 0)
                              p errors | [CCalls.waits]")
      sleep rand * 0.2
      attach(program.pid)

      assert_equal "[0]", program.ask("")
    end
  end

  def test_it_gives_up_on_a_call_that_holds_the_gvl_and_nothing_follows
    program = with_c_calls("puts $$\np CCalls.await_input\n#{OBEDIENT}")
    wait_until_asleep(program.pid)

    assert_one_line(/no safe point in time.*withdrawn/, refusal("attach", program.pid, "--timeout", 1))
    assert_equal ["0", program.pid.to_s, "nil"], [program.ask("nil"), program.line, program.line]
    assert_equal "nil", program.ask("GC.start; $!")
    refute loaded?(program.pid)
    assert_empty recordings
    attach(program.pid) { program.ask("make(3)") }

    assert_equal 3, objects_of("Widget")
    assert_ends_well program
  end

  def test_it_begins_when_such_a_call_returns
    program = with_c_calls("puts $$\nCCalls.await_input\ngets\nsleep")
    wait_until_asleep(program.pid)
    release = Thread.new { sleep(0.6) && program.input.puts }
    attach(program.pid) { release.join }

    assert_equal [true], completeness
  end

  def test_a_command_that_is_killed_while_it_waits_leaves_nothing_pending
    program = with_c_calls("puts $$\nCCalls.await_input\n#{OBEDIENT}")
    wait_until_asleep(program.pid)
    command = launch(COMMAND, "attach", program.pid.to_s, "--timeout", "600", env: spying(stops: "stops"))
    wait_until { File.size?(path("stops")) }
    helpers = File.read("/proc/#{command}/task/#{command}/children").split
    Process.kill(:KILL, -command)
    wait_until { helpers.none? { running?(_1) } }
    3.times { program.ask("nil") }

    refute loaded?(program.pid)
  end

  def test_a_sleeping_thread_sleeps_on_whenever_the_tracer_dies
    kill_tracer_at_each_step("puts((#{WAITS[:sleep]}))")
  end

  def test_exceptions_from_other_threads_are_not_lost
    program = plain_ruby(<<~RUBY)
      main = Thread.current
      caught = Queue.new
      Thread.handle_interrupt(IOError => :never) do
        Thread.new { (main.raise(IOError); caught.pop) until IO.select([$stdin], [], [], 0); puts "all"; exit! }
        puts $$
        loop do
          Thread.handle_interrupt(IOError => :immediate) { loop { Thread.pass } }
        rescue IOError
          caught << true
        end
      end
    RUBY
    attach(program.pid)

    assert_equal "all", program.ask("")
  end
end
