# frozen_string_literal: true

require_relative "time_helper"

class TimeSharesTest < TimeTest
  JITS.each do |jit|
    define_method(:"test_a_loop_long_c_calls_and_a_second_thread_get_their_cpu_shares#{"_under_yjit" if jit.any?}") do
      measured = profile(:cpu, <<~RUBY, ruby: jit)
        NUMBERS = Array.new(400_000) { rand }
        def in_ruby = spin(0.1)
        def in_c = NUMBERS.sort
        def beside = spin(0.6)
        second = Thread.new { measure("Object#beside") { beside } }
        10.times do
          measure("Object#in_ruby") { in_ruby }
          measure("Object#in_c") { in_c }
        end
        second.join
      RUBY

      assert_shares measured, seconds
      assert_in_epsilon measured["Object#in_c"], seconds(of: "self_ns")["Array#sort"], 0.15
    end
  end

  # With this limit each sort ends in a GC, and at this rate few ticks come after that.
  def test_a_long_c_call_that_ends_in_a_gc_keeps_its_time
    limits = { "RUBY_GC_MALLOC_LIMIT" => "100000", "RUBY_GC_MALLOC_LIMIT_MAX" => "100000" }
    profile(:cpu, <<~RUBY, "--hz=100", ruby: JITS.last, env: limits)
      NUMBERS = Array.new(200_000) { rand }
      def in_c = NUMBERS.sort
      measure("sorting") { in_c } until SPENT["sorting"] > 1
    RUBY

    assert_in_epsilon seconds["Object#in_c"], seconds["Array#sort"], 0.1
  end

  def test_c_code_that_runs_without_the_gvl_gets_its_cpu_time
    measured = profile(:cpu, <<~RUBY)
      require "zlib"
      NOISE = Random.bytes(4_000_000)
      def compress = Zlib.deflate(NOISE)
      def in_ruby = spin(1.2)
      second = Thread.new { 12.times { measure("Object#compress") { compress } } }
      measure("Object#in_ruby") { in_ruby }
      second.join
    RUBY

    assert_shares measured, seconds
  end

  # Each tick takes the core from it. Zlib also takes the GVL back between any two ticks.
  def test_c_code_that_shares_its_core_with_the_sampler_is_not_called_blocked
    profile(:wall, <<~'RUBY')
      require "zlib"
      core = File.read("/proc/self/status")[/^Cpus_allowed_list:\s*(\d+)/, 1]
      system("taskset", "--all-tasks", "--cpu-list", "--pid", core, $$.to_s, out: File::NULL, exception: true)
      noise = Random.bytes(4_000_000)
      Thread.new { Thread.current.name = "compressor"; 5.times { Zlib.deflate(noise) } }.join
    RUBY

    assert_operator share_of("blocked", threads["compressor"]), :<, 0.2
  end

  def test_a_sleeper_gets_wall_time_and_no_cpu_time
    source = <<~RUBY
      def nap = sleep(1.2)
      sleeper = Thread.new { Thread.current.name = "sleeper"; measure("nap", :wall) { nap } }
      spin(0.1)
      sleeper.join
    RUBY

    assert_in_epsilon profile(:wall, source)["nap"], seconds["Object#nap"], 0.05
    assert_operator share_of("blocked", threads["sleeper"]), :>, 0.5
    profile(:cpu, source)

    assert_operator seconds.fetch("Object#nap", 0), :<, 0.005
  end

  def test_short_bursts_of_work_are_not_charged_to_the_sleeps_between_them
    measured = profile(:cpu, <<~RUBY)
      def burst = spin(0.0003)
      def nap = sleep(0.001)
      1000.times { measure("Object#burst") { burst }; measure("Object#nap") { nap } }
    RUBY
    sampled = seconds

    assert_operator sampled["Object#burst"], :>, 0.7 * measured["Object#burst"]
    assert_in_epsilon measured.values.sum, sampled.values_at(*measured.keys).compact.sum, 0.2
  end

  def test_two_busy_threads_each_wait_for_the_gvl_half_the_time
    skip "Ruby 3.1 does not say who waits" if VERSION < 3.2
    profile(:wall, <<~RUBY)
      finish = wall + 3
      %w[a b].map { |name| Thread.new { Thread.current.name = name; spin(0.001) while wall < finish } }.each(&:join)
    RUBY

    %w[a b].each { assert_in_delta 0.5, share_of("gvl_wait", threads[_1]), 0.1 }

    assert_operator share_of("blocked", threads["main"]), :>, 0.9
  end

  def test_gc_time_is_under_the_code_that_triggered_it
    measured = profile(:cpu, <<~RUBY)
      KEPT = Array.new(300_000) { "kept" + "!" }
      def collect = GC.start
      measure("gc") { collect } until SPENT["gc"] > 0.6
      spin(0.1)
    RUBY
    in_gc = seconds(by: :stack, of: "self_ns").select { |stack, _| stack.match?(/Object#collect;.*\(GC\)\z/) }

    assert_in_epsilon measured["gc"], seconds["Object#collect"], 0.1
    assert_operator in_gc.values.sum, :>, 0.7 * measured["gc"]
  end

  def test_each_fiber_has_its_own_stack
    measured = profile(:cpu, <<~RUBY)
      def left = spin(0.03)
      def right = spin(0.06)
      fibers = %i[left right].map { |name| Fiber.new { loop { measure("Object#\#{name}") { send(name) }; Fiber.yield } } }
      28.times { fibers.each(&:resume) }
    RUBY

    assert_shares measured, seconds
    assert_empty seconds(by: :stack).keys.grep(/left/).grep(/right/)
  end

  def test_threads_that_start_end_raise_or_are_killed_are_all_there
    profile(:wall, <<~RUBY)
      def named(name) = Thread.new { Thread.current.name = name; Thread.current.report_on_exception = false; yield }
      named("ends") { spin(0.3) }.join
      (named("raises") { spin(0.3); raise }.join rescue nil)
      ready = Queue.new
      victim = named("is killed") { spin(0.3); ready << 1; sleep }
      named("stays") { spin(0.05); ready << 1; sleep }
      2.times { ready.pop }
      victim.kill.join
      sleep 0.2
    RUBY
    all = threads

    assert_equal ["ends", "is killed", "main", "raises", "stays"], all.keys.sort
    ["ends", "raises", "is killed"].each do |name|
      assert all.dig(name, "finished")
      assert_operator all.dig(name, "end_ns"), :<, all.dig("main", "end_ns") - 1e8
      assert_operator seconds(thread: name)["Object#spin"], :>, 0.24
    end
  end

  def test_threads_shorter_than_a_tick_keep_their_cpu_time_together
    measured = profile(:cpu, <<~RUBY)
      def brief = spin(0.0003)
      def steady = spin(0.3)
      1000.times { Thread.new { measure("Object#brief") { brief } }.join }
      measure("Object#steady") { steady }
    RUBY

    assert_in_epsilon measured["Object#brief"], seconds["Object#brief"], 0.3
  end

  # On a busy machine their wall time is far more than their CPU time, but it is never less.
  def test_threads_shorter_than_a_tick_keep_their_wall_time_together
    measured = profile(:wall, '2000.times { Thread.new { measure("brief") { spin(0.0003) } }.join }')
    briefs = report(view: :time)["threads"].reject { _1["name"] == "main" }

    assert_operator briefs.sum { _1["total_ns"] } / 1e9, :>, 0.7 * measured["brief"]
  end

  def test_m_to_n_threads_get_their_shares
    skip "M:N threads came with Ruby 3.3" if VERSION < 3.3
    measured = profile(:cpu, <<~RUBY, env: { "RUBY_MN_THREADS" => "1" })
      def light = spin(0.01)
      def heavy = spin(0.03)
      turns = [Queue.new << :first, Queue.new] # they share a native clock, so they must not overlap
      %i[light heavy].each_with_index.map do |name, index|
        Thread.new { 60.times { turns[index].pop; measure("Object#\#{name}") { send(name) }; turns[1 - index] << :next } }
      end.each(&:join)
    RUBY

    assert_shares measured, seconds
  end

  def test_samples_are_in_order_and_follow_the_program
    profile(:wall, "def early = spin(0.1)\ndef late = spin(0.1)\nearly\nlate")
    timeline = report(view: :time, timeline: true)["timeline"]
    early, late = %w[early late].map { |name| timeline.select { _1["stack"].include?(name) }.map { _1["time_ns"] } }

    assert_operator early.max, :<, late.min
    assert_equal(report(view: :time).dig("total", "self_ns"), timeline.sum { _1["weight_ns"] })
  end

  def test_the_rate_follows_hz
    profile(:wall, "sleep 3", "--hz=50")

    assert_in_epsilon 2e7, threads["main"].then { _1["total_ns"] / _1["samples"] }, 0.2
  end

  def test_objects_stay_exact_beside_time_and_the_profiler_owns_up_to_its_share
    profile(:cpu, "class Item; end\ndef make = 2_000_000.times { Item.new }\nmake", "--alloc=exact")

    assert_equal 2_000_000, objects_of("Item")
    assert_operator share_of("profiler", threads["main"]), :>, 0.05
    assert_match(/At least .* of that is Slotlight's own/, slotlight("report", "out.slot", "--view=time").out)
  end

  def test_yjit_compilation_agrees_with_its_own_statistics
    skip "YJIT reports it from Ruby 3.3" if VERSION < 3.3
    measured = profile(:cpu, <<~RUBY, ruby: JITS.last)
      before = RubyVM::YJIT.runtime_stats
      300.times { |i| eval("def m\#{i} = \#{i}"); 5.times { send("m\#{i}") } }
      after = RubyVM::YJIT.runtime_stats
      %i[compiled_iseq_count compile_time_ns].each { SPENT[_1] = after[_1] - before[_1] }
    RUBY
    jit = report(view: :time)["jit"]

    assert_includes measured["compiled_iseq_count"]..(measured["compiled_iseq_count"] + 300), jit["compiled_methods"]
    assert_operator jit["compile_ns"], :>=, measured["compile_time_ns"]
  end
end
