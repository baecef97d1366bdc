# frozen_string_literal: true

require_relative "time_helper"

class TimeSurvivalTest < TimeTest
  Dir.glob("#{PROGRAMS}/cases/*.rb").product(%w[cpu wall]).each do |file, mode|
    define_method(:"test_#{File.basename(file, ".rb")}_is_unharmed_by_#{mode}_time") do
      flags = mode == "cpu" ? ["--alloc=sampled", "--", RUBY] : ["--", RUBY, *JITS.last]

      assert_equal "ok\n", succeed(*run_command("--time=#{mode}")[..-2], *flags, file).out
    end
  end

  # With control on, the threads' self-test would have run as the gem loaded.
  def test_sampling_starts_while_a_new_thread_waits_for_its_first_turn
    result = run_with_api(<<~RUBY, env: { "SLOTLIGHT_CONTROL" => "off" })
      def spin(seconds, start = Time.now) = (nil while Time.now - start < seconds)
      Thread.new { sleep }
      spin(0.02)
      Slotlight.record(time: :wall, output: "out.slot") { spin(0.3) }
    RUBY

    assert_empty result.err
    assert_includes tally(view: :time, of: "total_ns"), "Object#spin"
  end

  # The kernel then switches threads in the system calls that a label makes, just outside its block.
  def test_on_a_crowded_core_cpu_time_stays_with_the_labels
    core = ["taskset", "--cpu-list", File.read("/proc/self/status")[/^Cpus_allowed_list:\s*(\d+)/, 1]]
    launch(*core, RUBY, "-e", "loop {}")
    write("main.rb", 'require "slotlight"; 10_000.times { Slotlight.label(job: "add") { 2000.times { |n| n + 1 } } }')
    succeed(*core, *run_command("--time=cpu"), RUBY, "-I#{LIB}", "main.rb")
    times = tally(view: :time, by: :label, of: "self_ns")

    assert_operator times["job=add"], :>, 0.8 * times.values.sum
  end

  def test_the_programs_own_traps_get_their_signals_and_no_others
    counts = profile(:cpu, <<~RUBY)
      %w[PROF ALRM URG USR1].each do |name|
        trap(name) { SPENT[name] += 1 }
        spin(0.1)
        Process.kill(name, $$)
      end
      spin(0.1)
    RUBY

    assert_equal({ "PROF" => 1, "ALRM" => 1, "URG" => 1, "USR1" => 1 }, counts)
    assert_in_delta 0.5, seconds["Object#spin"], 0.06
  end

  def test_the_program_sees_no_extra_thread_and_still_detects_a_deadlock
    result = execute(*run_command("--time=wall"), RUBY, "-e", "p Thread.list.size; Queue.new.pop")

    assert_equal "1\n", result.out
    assert_match(/No live threads left/, result.err)
  end

  def test_a_killed_process_leaves_its_samples_up_to_the_last_second
    { "spin(0.01)" => "Object#busy", "sleep" => VERSION < 3.2 ? nil : "Object#busy" }.each do |work, method|
      launcher, line = record_in_background("#{CLOCKS}def busy = loop { #{work} }\nputs $$\nbusy", "--time=wall")
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      sleep 2
      elapsed = Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
      Process.kill(:KILL, line.to_i)
      finish(launcher)

      assert_equal [false], completeness
      assert_operator method ? seconds[method] : threads.dig("main", "total_ns") / 1e9, :>, elapsed - 1
    end
  end

  def test_forked_children_and_daemons_sample_themselves
    record(CLOCKS + <<~RUBY, "--time=wall")
      def in_child = spin(0.3)
      def in_daemon = sleep(0.3)
      Thread.new { sleep }
      Process.wait fork { in_child }
      reader, writer = IO.pipe
      Process.wait fork { Process.daemon(true, true); in_daemon }
      writer.close
      reader.read
    RUBY
    children = recordings - ["out.slot"]

    assert_operator seconds(*children).values_at("Object#in_child", "Object#in_daemon").min, :>, 0.24
    assert_equal ["main"], report(*children, view: :time)["threads"].map { _1["name"] }.uniq
    refute_includes seconds.keys, "Object#in_child"
  end

  def test_a_rate_that_cannot_be_kept_is_lowered_aloud_and_the_shares_hold
    result = record(CLOCKS + <<~RUBY, "--time=cpu", "--hz=500000")
      def deep(depth, &work) = depth.zero? ? work.call : deep(depth - 1, &work)
      def light = deep(5000) { spin(0.8) }
      def heavy = spin(1.6)
      measure("Object#light") { light }
      measure("Object#heavy") { heavy }
    RUBY

    assert_one_line(/slowed itself from 500000 Hz/, result.err)
    assert_warns(/slowed itself/)
    assert_shares JSON.parse(result.out), seconds
  end

  def test_a_ractor_is_unharmed_and_what_is_missed_is_said
    result = record(CLOCKS + <<~RUBY, "--time=cpu", ruby: ["-W0"])
      spin(2)
      ractor = Ractor.new { 3_000_000.times.sum }
      p ractor.respond_to?(:value) ? ractor.value : ractor.take
    RUBY

    assert_match(/\A4499998500000\n/, result.out)
    assert_warns(/Ractor/)
    assert_operator seconds["Object#spin"], :>, 1.7
  end

  def test_the_api_samples_threads_that_are_older_than_the_recording_and_starts_again
    run_with_api(CLOCKS + <<~RUBY)
      def doze = sleep
      Thread.new { doze }.then { Thread.pass until _1.stop? }
      3.times { |round| Slotlight.record(output: "\#{round}.slot", time: :wall, hz: 500) { spin(0.3) } }
    RUBY

    recordings.each { assert_operator seconds(_1).values_at("Object#doze", "Object#spin").min, :>, 0.24 }

    assert_equal 3, recordings.size
  end

  def test_running_and_output_tell_a_program_that_it_is_profiled
    source = "p [Slotlight.running?, Slotlight.output]"

    assert_equal "[false, nil]\n", run_with_api(source).out
    assert_equal "[true, #{path("out.slot").inspect}]\n", record(source, "--time=cpu").out
  end

  def test_a_short_soak
    assert_match(/^\d+ samples, no crash$/, succeed(RUBY, "#{ROOT}/test/soak.rb", "30000").out)
  end
end
