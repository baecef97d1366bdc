# frozen_string_literal: true

require_relative "test_helper"

# The GC timeline and its view.
class GcTest < SlotlightTest
  %w[exact sampled off].each do |mode|
    define_method(:"test_collections_and_kinds_equal_gc_stat_when_#{mode}") do
      count, major, milliseconds = run_with_api(<<~RUBY).out.split.map(&:to_i)
        def stat = GC.stat.values_at(:count, :major_gc_count, :time)
        GC.start
        GC.disable
        Slotlight.record(output: "out.slot", alloc: :#{mode}) do
          before = stat
          GC.enable
          $kept = Array.new(600_000) { |i| [i.to_s * (i % 40)] }
          GC.disable
          puts stat.zip(before).map { |after, start| after - start }
        end
      RUBY
      gc = report(view: :gc)

      assert_equal [count, major], gc["total"].values_at("collections", "major_collections")
      assert_operator gc.dig("pauses", "count"), :>, count
      # Ruby counts CPU time, and each pause contains its part of that.
      assert_operator gc.dig("pauses", "total_ns"), :>=, (milliseconds - 2) * 900_000
      assert_empty gc["warnings"]
    end
  end

  def test_a_method_that_calls_gc_start_is_charged_for_it
    JITS.each do |jit|
      record("def tidy = 17.times { GC.start }\nThread.new { Thread.current.name = 'janitor'; tidy }.join", ruby: jit)

      assert_equal 17, tally(view: :gc, by: :method, of: "collections")["Object#tidy"]
      assert_equal 17, tally(view: :gc, by: :thread, of: "collections")["janitor"]
      assert_equal 17, tally(view: :gc, of: "collections")["main.rb:1"]
    end
  end

  def test_the_trigger_has_its_line_under_the_jit
    JITS.each do |jit|
      record("def work(i)\n  first = [i]\n  first.size\nend\n500_000.times { |i| work(i) }", "--alloc=off", ruby: jit)

      assert_equal "main.rb:2", report(view: :gc, sort: :objects).dig("rows", 0, "name")
    end
  end

  def test_the_server_blob_triggers_the_collections_that_malloc_caused
    succeed(*run_command("--alloc=off"), RUBY, "#{WORKLOADS}/server.rb", env: { "REQUESTS" => "1000" })
    timeline = report(*recordings - ["out.slot"], view: :gc, timeline: true)["timeline"]
    sites = timeline.select { |entry| entry["reason"].end_with?("malloc") }.map { |entry| entry["site"] }
    line = File.readlines("#{WORKLOADS}/server.rb").index { |text| text.include?("def self.blob") } + 1

    assert_equal "#{WORKLOADS}/server.rb:#{line}", sites.tally.max_by(&:last).first
  end

  def test_the_summary_names_the_trigger_and_the_setting
    record(<<~RUBY, "--alloc=off")
      $heap = Array.new(300_000) { [] }.first(99_999) << 1
      GC.start
      def blob = String.new(capacity: 40_000_000)
      200.times { blob }
    RUBY
    finding = report["findings"].first

    assert_equal %w[gc Object#blob], finding.values_at("kind", "method")
    assert_equal "RUBY_GC_#{finding["reason"].upcase}_LIMIT_MAX", finding["setting"]
    assert_match(/^1\. Object#blob triggers \d+ of .* by (old)?malloc/, slotlight("report", "out.slot").out)
  end

  def test_a_run_with_little_gc_gets_no_advice
    record("3.times { GC.start(full_mark: false) }\nsleep 3", "--alloc=off")

    assert_empty report["findings"]
  end

  def test_a_timeline_entry_has_its_phases_pauses_and_statistics
    result = record("GC.disable\n50_000.times { Object.new }\nGC.start\nputs GC.count", "--alloc=off")
    entry = report(view: :gc, timeline: true)["timeline"].last
    pause = entry["pauses"].first
    times = [pause["start_ns"], *entry.values_at("start_ns", "mark_end_ns", "sweep_end_ns"), pause.values.sum]

    assert_equal %w[major method main main.rb:3], entry.values_at(*%w[kind reason thread site])
    assert_includes %w[force oldgen nofree], entry["major_reason"]
    assert_equal times.sort, times
    assert_equal result.out.to_i, entry.dig("statistics", "count")
    assert_operator entry.dig("changes", "total_freed_objects"), :>=, 49_990
    assert_operator entry.dig("statistics", "resident_bytes"), :>, 5_000_000
    assert_operator entry.dig("statistics", "ru_minflt"), :>, 0
  end

  def test_stress_disable_compaction_and_fork_lose_no_collection
    counts = record(<<~RUBY, "--heap-map").out.split.map(&:to_i)
      class Item; end
      def collections = GC.count.then { |before| yield; GC.count - before }
      def stressed = collections { GC.stress = 1; $kept = Array.new(40) { Item.new }; GC.stress = false }
      def disabled = collections { GC.disable; 200_000.times { Item.new }; GC.enable }
      def compacted = collections { 2.times { GC.compact } }
      def forked = collections { 3.times { GC.start } }
      GC.start
      puts stressed, disabled, compacted
      $stdout.flush
      Process.wait(fork { puts forked })
    RUBY
    timeline = report(*recordings, view: :gc, timeline: true)["timeline"]
    by_line = timeline.map { |entry| entry["site"] }.tally

    assert_operator counts.first, :>=, 40
    assert_equal(counts, (3..6).map { |line| by_line.fetch("main.rb:#{line}", 0) })
    assert_equal [200_040, 40], [objects_of("Item"), objects_of("Item", view: :live)]
    assert_empty flaws(*recordings)
  end

  def test_a_killed_process_keeps_its_timeline
    launcher, pid = record_in_background("def tidy = GC.start\n5.times { tidy }\nputs $$\nsleep", "--alloc=off")
    Process.kill(:KILL, pid.to_i)
    finish(launcher)

    assert_equal 5, tally(view: :gc, by: :method, of: "collections")["Object#tidy"]
  end

  Dir.glob("#{PROGRAMS}/cases/*.rb").each do |file|
    define_method(:"test_#{File.basename(file, ".rb")}_is_unharmed_by_the_timeline_alone") do
      assert_equal "ok\n", succeed(*run_command("--alloc=off"), RUBY, *JITS.last, file).out
    end
  end
end
