# frozen_string_literal: true

require_relative "tracer_helper"

class TracerSurvivalTest < TracerTest
  START = <<~RUBY
    Warning[:experimental] = false
    def value_of(ractor) = ractor.respond_to?(:value) ? ractor.value : ractor.take
    GC::Tracer.start_logging("log", events: %i[start end_mark end_sweep enter exit])
    GC::Tracer.start_objspace_recording("film", :type)
  RUBY

  def test_ractors_crash_nothing_and_a_gap_is_reported
    result = run_ours(<<~RUBY)
      #{START}
      puts Array.new(3) { Ractor.new { 20.times.sum { Array.new(20_000) { Object.new }.size } } }.sum { |r| value_of(r) }
      3.times { GC.start }
      GC::Tracer.custom_event_logging("last")
      GC.start
      puts GC.count
    RUBY
    total, collections = result.out.split

    assert_equal "1200000", total
    assert_match(/log gets no more GC events/, result.err) if VERSION < 3.3
    assert_match(/log lacks some events/, result.err) if VERSION.between?(3.3, 3.4)
    assert_includes column("count", log.select { |row| row["type"] == "end_sweep" }), collections if VERSION >= 3.3
  end

  def test_a_start_after_a_ractor_crashes_nothing
    result = run_ours(<<~RUBY)
      Warning[:experimental] = false
      ractor = Ractor.new { Ractor.receive.times.sum { Array.new(20_000) { Object.new }.size } }
      #{START}
      p value_of(ractor.send(20))
    RUBY

    assert_equal "400000\n", result.out
  end

  def test_logs_start_and_stop_while_ractors_allocate
    result = run_ours(<<~RUBY)
      #{START}
      ractors = Array.new(3) { Ractor.new { 60_000.times { Object.new } } }
      100.times { |n| GC::Tracer.start_logging("log", events: %i[newobj], gc_stat: n.odd?) { sleep 0.001 } }
      p ractors.sum { |ractor| value_of(ractor) }
    RUBY

    assert_equal "180000\n", result.out
    refute_match(/ends early/, result.err)
  end

  def test_an_overflow_of_the_machine_stack_is_raised
    ["%i[start end_mark end_sweep]", "%i[newobj]"].each do |events|
      source = "GC::Tracer.start_logging(File::NULL, events: #{events}, gc_stat: false)\n" \
               "GC::Tracer.start_objspace_recording('film')\nload '#{PROGRAMS}/machine_stack_overflow.rb'"

      assert_equal "ok\n", run_ours(source).out
    end
  end

  def test_stress_and_compaction_during_a_recording_lose_no_row_or_picture
    program = tracing(<<~RUBY)
      GC.start
      GC.disable
      #{START}
      first = GC.count + 1
      GC.enable
      kept = Array.new(20_000) { |n| "item \#{n}" }.select.with_index { |_, n| n % 7 == 0 }
      GC.compact
      GC.auto_compact = true
      GC.start
      GC.stress = true
      3.times { Object.new }
      GC.stress = false
      GC.disable
      GC::Tracer.stop_logging
      GC::Tracer.stop_objspace_recording
      puts first, GC.count, kept.last
    RUBY
    result = succeed(*run_command("--heap-map"), RUBY, "-I#{LIB}", program)
    first, last, item = result.out.lines(chomp: true)

    assert_equal ["item 19999", ""], [item, result.err]
    assert_equal PHASES * (first.to_i..last.to_i).size, column("type") - %w[enter exit]
    assert_equal 3 * (first.to_i..last.to_i).size, Dir.children(path("film/ppm")).size
    assert_equal [true], completeness
  end
end
