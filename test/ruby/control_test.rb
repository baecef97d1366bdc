# frozen_string_literal: true

require_relative "control_helper"

class ControlTest < SlotlightTest
  include ControlHelper

  def test_a_recording_holds_what_was_made_between_start_and_stop
    JITS.each do |flags|
      program = idle_ruby(ruby: flags)
      program.ask("make(11)")

      assert_equal "#{program.pid}: recording to #{path("out.slot")}\n", ctl(program.pid, "start", "-o", "out.slot")
      program.ask("make(500); 70.times { Widget.new }")

      assert_equal "#{program.pid}: stopped, and wrote #{path("out.slot")}\n", ctl(program.pid, "stop")
      program.ask("make(13)")

      assert_equal [570, [true]], [objects_of("Widget"), completeness]
      assert_in_delta 500, objects_of("Widget", view: :live), 2
      assert_empty program_errors
    end
  end

  def test_a_snapshot_needs_no_recording_and_joins_one_that_is_there
    program = idle_ruby
    program.ask("make(300)")

    assert_equal 300, in_heap("Widget", ctl(program.pid, "snapshot").split.last)
    ctl(program.pid, "start", "-o", "out.slot")
    program.ask("make(40)")

    assert_equal path("out.slot"), ctl(program.pid, "snapshot").split.last
    ctl(program.pid, "snapshot", "-o", "apart.slot")

    assert_equal [340, 340], [in_heap("Widget", "out.slot"), in_heap("Widget", "apart.slot")]
  end

  def test_a_recording_that_is_never_stopped_ends_with_the_program
    program = idle_ruby
    ctl(program.pid, "start", "-o", "out.slot", "--time", "wall", "--alloc", "exact")
    program.ask("make(25)")
    program.input.close

    assert_predicate finish(program.pid), :success?
    assert_equal [25, [true]], [objects_of("Widget", view: :live), completeness]
  end

  # Each is a way to wait, and what ends the wait with 7 as its result.
  WAITS = {
    sleep: ["sleep; 7", "Thread.main.wakeup"],
    timed_sleep: ["sleep 9999; 7", "Thread.main.wakeup"],
    select: ["IO.select([r], nil, nil, 9999)[0][0].getbyte", "w.putc 7"],
    read: ["r.read(1).ord", "w.putc 7"],
    wait_readable: ["r.wait_readable(9999).getbyte", "w.putc 7"],
    accept: ["server.accept.getbyte", 'UNIXSocket.new("socket").putc 7'],
    join: ["helper.value", "7"],
    queue: ["queue.pop", "queue << 7"],
    condition: ["lock.synchronize { condition.wait(lock) }; 7", "lock.synchronize { condition.signal }"],
    stop: ["Thread.stop; 7", "Thread.main.run"],
    system: ['system("read x; true", in: r) && 7', "w.puts"],
    child: ['Process.wait2(spawn("read x; exit 7", in: r))[1].exitstatus', "w.puts"],
    fiber: ["Fiber.new { r.readpartial(1).ord }.resume", "w.putc 7"]
  }.freeze

  WAITS.each do |name, (wait, release)|
    define_method("test_a_program_asleep_in_#{name}_obeys_and_sleeps_on") do
      program = idle_ruby(<<~RUBY)
        require "io/wait"
        require "socket"
        r, w = IO.pipe
        server, queue, lock, condition = UNIXServer.new("socket"), Queue.new, Mutex.new, ConditionVariable.new
        helper = Thread.new do
          Thread.pass until Thread.main.stop?
          puts $$
          $stdin.gets
          $was_released = true
          #{release}
        end
        p [begin #{wait} end, $was_released]
      RUBY
      [%w[start -o out.slot], %w[snapshot], %w[stop]].each do |request|
        wait_until_asleep(program.pid)
        ctl(program.pid, *request)
      end

      assert_equal "[7, true]", program.ask("")
      assert_equal [true], completeness
    end
  end

  def test_a_lone_thread_that_sleeps_for_ever_obeys
    program = idle_ruby("puts $$\nsleep\nputs :woke")
    wait_until_asleep(program.pid)
    ctl(program.pid, "start")
    ctl(program.pid, "stop")
    Process.kill(:TERM, program.pid)

    assert_equal Signal.list["TERM"], finish(program.pid).termsig
    assert_nil program.line
  end

  def test_a_call_that_a_signal_could_fail_is_left_alone_and_the_request_never_fires
    File.mkfifo(path("fifo"))
    program = idle_ruby("puts $$\nFile.open('fifo')\nsleep 0.2\np Slotlight.running?")
    wait_until_asleep(program.pid)

    assert_one_line(/withdrawn/, refusal("ctl", program.pid, "start", "--timeout", 1))
    assert_equal "idle", statuses(program.pid).dig(0, "state")
    File.write(path("fifo"), "")

    assert_equal "false", program.line
    assert_empty recordings
  end

  def test_forked_workers_obey_alone_or_with_their_parent
    program = idle_ruby
    workers = Array.new(2) { Integer(program.ask("r, w = IO.pipe; fork { w.puts $$; sleep }; r.gets.to_i")) }
    ctl(workers[0], "start", "-o", "one.slot")

    assert_equal({ program.pid => "idle", workers[0] => "recording", workers[1] => "idle" },
                 statuses(program.pid).to_h { |status| status.values_at("pid", "state") })
    ctl(program.pid, "stop")

    assert_equal 3, ctl(program.pid, "start", "-o", "all.slot").lines.size
    assert_equal 1, ctl(program.pid, "stop", "--only").lines.size
    ctl(program.pid, "stop")
    files = Dir.glob("all*.slot", base: @dir)

    assert_equal [program.pid, *workers].sort, report(*files)["processes"].map { |process| process["pid"] }.sort
  end

  def test_a_worker_of_a_recording_parent_tells_its_own_file
    program = idle_ruby
    ctl(program.pid, "start", "-o", "web-$PID.slot")
    worker = Integer(program.ask("Thread.new { fork { puts $$; sleep } }.join; sleep"))

    assert_equal path("web-#{worker}.slot"), statuses(worker).dig(0, "file")
    assert_equal 2, ctl(program.pid, "stop").lines.size
  end

  def test_a_daemon_that_closes_every_descriptor_still_obeys
    program = idle_ruby(<<~RUBY)
      Process.daemon(true, true)
      (3..300).each { |fd| IO.for_fd(fd).close rescue nil }
      puts $$
      $stdin.gets
    RUBY
    @groups << Process.getpgid(program.pid)
    ctl(program.pid, "start", "-o", "out.slot")
    ctl(program.pid, "stop")

    assert_equal [true], completeness
  end

  def test_the_programs_own_calls_work_whatever_was_done_from_outside
    program = idle_ruby
    ctl(program.pid, "start", "-o", "outer.slot")

    assert_equal "true", program.ask('Slotlight.start(output: "own.slot")')
    assert_equal [true], completeness("outer.slot")
    ctl(program.pid, "stop")

    assert_equal path("own.slot").inspect, program.ask("Slotlight.stop")
  end

  def test_no_exception_from_another_thread_is_lost_to_a_request
    program = idle_ruby(<<~RUBY)
      sent = caught = 0
      main, ready = Thread.current, Queue.new
      waiter = Thread.new { $stdin.gets }
      Thread.new { loop { ready.pop; sent += 1; main.raise(IOError) } }
      puts $$
      while waiter.alive?
        begin
          ready << true
          sleep
        rescue IOError
          caught += 1
        end
      end
      p sent == caught
    RUBY
    4.times { %w[start snapshot stop].each { |verb| ctl(program.pid, verb) } }

    assert_equal "true", program.ask("")
  end

  def test_an_idle_slotlight_cannot_be_seen_by_the_program
    source = write("look.rb", <<~RUBY)
      p Thread.list.size, Dir.children("/proc/self/fd").sort, File.open(__FILE__).fileno, `ls /proc/self/fd`
      Process.wait(fork { p Thread.list.size, Dir.children("/proc/self/fd").sort })
      begin
        Queue.new.pop
      rescue Exception => e
        p e.class, e.message.lines.first
      end
      $stdout.flush
      exec "ls /proc/self/fd"
    RUBY
    plain = succeed(RUBY, source).out

    assert_match(/No live threads left/, plain)
    assert_equal plain, succeed(RUBY, "-I#{LIB}", "-rslotlight", source).out
    assert_equal %w[look.rb], Dir.glob("*", base: @dir)
  end
end
