# frozen_string_literal: true

require_relative "tracer_helper"

class TracerLogTest < TracerTest
  # With the GC disabled, only these collections happen.
  SCRIPT = <<~RUBY
    3.times { GC.start }
    GC.disable
    GC::Tracer.start_logging("log", custom_fields: %i[jobs queue], **eval(ENV["OPTIONS"])) do
      GC.start
      GC::Tracer.custom_field_increment(:jobs)
      GC::Tracer.custom_field_decrement(1)
      GC::Tracer.custom_event_logging("halfway")
      GC.start(full_mark: false)
      GC::Tracer.custom_field_set("jobs", 40)
      GC.start
    end
    GC.start
  RUBY
  CHURN = <<~RUBY
    kept = Array.new(100_000) { |n| "item \#{n}" }
    600_000.times { |n| kept[n % 1000] = "x" * (n % 300) }
    GC.start(full_mark: false)
    GC.start
  RUBY
  CLOCKS = %w[tick time marking_time sweeping_time].freeze
  CALLS = <<~RUBY.lines(chomp: true)
    stop_logging
    flush_logging
    custom_event_logging('x')
    env_logging_filename
    const_get(:VERSION)
    start_logging('a', filename: 'b')
    start_logging('no/such/folder')
    start_logging(1)
    start_logging('a', events: [:bad])
    start_logging('a', tick_type: :bad)
    start_logging('a', bad: 1)
    start_logging('a', custom_fields: [1])
    start_logging('a') { 42 }
    start_logging('a') { Integer('x') }
    flush_logging
    start_logging(filename: 'a', events: :start, custom_fields: %w[n]); 0
    flush_logging
    custom_field_increment(:n)
    custom_field_set(0, 7)
    custom_field_decrement('n')
    custom_field_get(0)
    custom_field_get(1)
    custom_field_get(:other)
    custom_field_get(nil)
    custom_field_set(0, 'x')
    custom_field_set(0, 2**70)
    custom_event_logging(:symbol)
    custom_event_logging('x')
    stop_logging
    custom_field_get(:n)
  RUBY

  def test_the_same_program_gives_the_columns_and_rows_of_the_real_gem
    ["{}", "{rusage: true}", "{gc_stat: false}", "{gc_latest_gc_info: false, events: %i[end_sweep]}",
     "{events: %i[enter exit start]}", "{events: []}"].each do |options|
      real, ours = %i[run_real run_ours].map do |runner|
        send(runner, SCRIPT, env: { "OPTIONS" => options })
        [log.first.keys, log.map { |row| row.slice(*%w[type gc_by major_by immediate_sweep state jobs queue]) }]
      end

      assert_equal real, ours, options
      assert_operator ours.last.size, :>=, 4
    end
  end

  def test_beside_the_real_gem_in_one_process_every_figure_is_the_same
    run_real(<<~RUBY)
      require "#{LIB}/slotlight"
      ours = Object.new.extend(Slotlight::Tracer)
      GC.start
      GC.disable
      events = %i[start end_mark end_sweep enter exit]
      ours.send(:open_log, "ours", events, :none, true, true, false, nil)
      GC::Tracer.start_logging("real", events:, tick_type: :none) { GC.enable; #{CHURN}; GC.disable }
      ours.stop_logging
    RUBY

    assert_operator log("real").size, :>, 50
    assert_equal log("real"), log("ours")
  end

  def test_the_export_of_a_recording_has_the_columns_and_rows_of_the_real_gem
    program = tracing("GC.start\nGC::Tracer.start_logging('log', rusage: true) do\n#{CHURN}end")
    succeed(*run_command("--alloc", "off"), RUBY, program, env: with_gems)
    exported = parse(succeed(COMMAND, *%w[export --format gc-tsv --rusage out.slot]).out)
    counts = column("count")
    steady = ->(rows) { rows.map { |row| row.except(*CLOCKS, *row.keys.grep(/\Aru_/)) } }

    assert_operator log.size, :>, 15
    assert_equal log.first.keys, exported.first.keys
    assert_equal steady[log], steady[exported.select { |row| counts.include?(row["count"]) }]
    assert_equal log.first.keys.grep_v(/\Aru_/),
                 parse(succeed(COMMAND, *%w[export --format gc-tsv out.slot]).out).first.keys
  end

  # With no block, the real start_logging returns a stray pointer, so that value is not compared.
  def test_calls_return_and_raise_what_the_real_gem_does
    source = "#{CALLS}.each { |call| p [call, (eval(\"GC::Tracer.\#{call}\") rescue $!.class)] }"

    assert_equal run_real(source).out, run_ours(source).out
  end

  def test_newobj_and_freeobj_rows_equal_gc_stat
    run_ours(<<~RUBY)
      GC.start
      GC::Tracer.start_logging("log", events: %i[newobj freeobj], gc_latest_gc_info: false) do
        GC::Tracer.custom_event_logging("first")
        2000.times { Object.new }
        GC.start
        GC::Tracer.custom_event_logging("last")
      end
    RUBY
    rows = log.drop_while { |row| row["type"] != "first" }
    rows = rows.first(column("type", rows).index("last") + 1)
    changes = %w[total_allocated_objects total_freed_objects].map { |key| rows.last[key].to_i - rows.first[key].to_i }

    assert_operator changes.min, :>=, 1990
    assert_equal changes, column("type", rows).tally.values_at("newobj", "freeobj")
  end

  def test_each_tick_is_read_from_its_clock
    bounds = run_ours(<<~RUBY).out.lines.map { |line| Range.new(*line.split.map(&:to_i)) }
      now = ->(tick) { Process.clock_gettime(*(tick == :time ? [Process::CLOCK_REALTIME, :microsecond] : [Process::CLOCK_MONOTONIC, :nanosecond])) }
      %i[time nano_time hw_counter none].each do |tick|
        before = now[tick]
        GC::Tracer.start_logging(tick.to_s, tick_type: tick) { GC.start }
        puts "\#{before} \#{now[tick]}"
      end
    RUBY
    time, nano, hardware, none = %w[time nano_time hw_counter none].map { |name| column("tick", log(name)).map(&:to_i) }

    assert_operator bounds[0], :cover?, time.min..time.max
    assert_operator bounds[1], :cover?, nano.min..nano.max
    assert_operator hardware.last, :>, hardware.first
    assert_equal [0], none.uniq
  end

  def test_with_no_name_the_log_goes_to_the_variable_or_to_stderr
    source = "GC.start; GC::Tracer.start_logging { GC.start }; print $$"
    pid = run_ours(source, env: { "GC_TRACER_LOGFILE" => "named" }).out

    assert_equal PHASES, column("type", log("named-#{pid}"))
    assert_equal PHASES, column("type", parse(run_ours(source).err))
  end

  def test_a_fork_repeats_no_row_and_a_kill_loses_none
    result = execute(RUBY, "-I#{LIB}", tracing(<<~RUBY))
      GC.start
      GC.disable
      GC::Tracer.start_logging("log")
      GC::Tracer.custom_event_logging("before\\tfork")
      Process.wait(fork { GC::Tracer.custom_event_logging("child"); GC::Tracer.stop_logging })
      GC.start
      Process.kill(:KILL, $$)
    RUBY

    assert_predicate result.status, :signaled?
    assert_equal ["before\\tfork", "child", *PHASES], column("type")
  end

  def test_a_failed_write_ends_the_log_and_not_the_program
    result = run_ours("GC::Tracer.start_logging('log') { 50.times { GC.start } }; puts :ok", rlimit_fsize: 4096)

    assert_equal "ok\n", result.out
    assert_one_line(/log ends early.*File too large/, result.err)
    refute_empty log
  end

  def test_a_descriptor_that_the_program_reuses_is_left_alone
    result = run_ours(<<~RUBY)
      GC::Tracer.start_logging("log")
      number = Dir.glob("/proc/self/fd/*").find { |link| File.identical?(link, "log") }[/\\d+$/].to_i
      reused = IO.for_fd(number, autoclose: false).reopen("mine", "w")
      GC.start
      GC::Tracer.stop_logging
      reused.syswrite("untouched")
    RUBY

    assert_equal "untouched", File.read(path("mine"))
    assert_one_line(/log ends early/, result.err)
  end
end
