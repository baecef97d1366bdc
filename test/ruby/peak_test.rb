# frozen_string_literal: true

require_relative "test_helper"

# The peak is the true high point, in every mode, whether or not a GC saw it.
class PeakTest < SlotlightTest
  MODES = %w[exact sampled light].freeze
  BROWSING = "def browse = 400_000.times { 'page' * 8 }\n"

  def test_a_buffer_that_is_given_back_between_two_collections_is_the_peak
    MODES.each do |mode|
      record("#{BROWSING}def hold = ('x' * 120_000_000).clear\nbrowse\nGC.disable\nhold\nGC.enable\nbrowse",
             "--alloc=#{mode}")

      assert_peak 120_000_000, "Object#hold"
      assert report(view: :peak).dig("processes", 0, "peak_between_collections")
    end
  end

  def test_what_a_process_was_killed_with_is_its_peak_and_a_finding
    source = write("main.rb", "#{BROWSING}def hold = 'x' * 120_000_000\nbrowse\nheld = hold\nProcess.kill(:KILL, $$)")
    MODES.each do |mode|
      execute(*run_command("--alloc=#{mode}"), RUBY, source)

      assert_peak 120_000_000, "Object#hold"
      assert_equal %w[peak Object#hold], report["findings"].first.values_at("kind", "method")
    end
  end

  def test_a_buffer_that_a_collection_saw_counts_once_beside_one_that_none_did
    source = "def keep = 'k' * 60_000_000\ndef hold = ('x' * 100_000_000).clear\n" \
             "$kept = keep\n2.times { GC.start }\nGC.disable\nhold"
    MODES.each do |mode|
      record(source, "--alloc=#{mode}")

      assert_peak 160_000_000, "Object#hold"
    end
  end

  # The collector takes megabytes from malloc to mark so wide an array.
  def test_a_buffer_that_sets_off_a_collection_is_not_taken_for_the_collectors_own
    source = "def keep = 'k' * 60_000_000\ndef hold = ('x' * 100_000_000).clear\n" \
             "GC.disable\n$wide = Array.new(400_000) { [] }\nGC.enable\n$kept = keep\nGC.start\nGC.disable\nhold"
    MODES.each do |mode|
      record(source, "--alloc=#{mode}")
      bytes = tally(view: :peak, by: :method, of: "bytes").values_at("Object#keep", "Object#hold")

      assert_equal([60, 100], bytes.map { _1.to_i / 1_000_000 }, mode)
    end
  end

  def test_old_garbage_is_told_from_what_was_held
    record(cache_then_table("$cache.clear"))
    rows = report(view: :peak)["rows"].to_h { |row| [row["method"], row] }

    assert_in_epsilon rows["Object#cache"]["bytes"], rows["Object#cache"]["garbage_bytes"], 0.02
    assert_equal 0, rows["Object#table"]["garbage_bytes"]
    assert_match(/garbage  code/, slotlight("report", "out.slot", "--view=peak").out)
  end

  def test_what_dies_together_after_the_peak_was_held
    record(cache_then_table("", "$cache.clear\n$table.clear"))

    assert_operator report(view: :peak).dig("total", "garbage_bytes"), :<, 100_000
  end

  # The cycle's odds are 32 by then, so it would mostly be missed, and otherwise count 32 times.
  def test_light_mode_has_objects_that_were_made_within_one_cycle
    record(<<~RUBY, "--alloc=light", ruby: ["-I#{LIB}", "-rslotlight"])
      300.times { GC.start(full_mark: false) }
      GC.disable
      Slotlight.label(job: "import") do
        rows = Array.new(1_000_000) { Object.new }
        GC.enable
        GC.start(full_mark: false)
        rows.clear
      end
    RUBY
    row = report(view: :peak, by: :label)["rows"].first

    assert_equal "job=import", row["name"]
    assert_in_epsilon 1_000_000, row["objects"], 0.1
  end

  private

  # The cache is old when the table is made, and the table is too small to bring on a major GC.
  def cache_then_table(before, after = "")
    "def cache = Array.new(300_000) { 'c' * 100 }\ndef table = Array.new(20_000) { 't' * 500 }\n" \
      "$cache = cache\n4.times { GC.start }\n#{before}\nGC.disable\n$table = table\nGC.enable\n" \
      "GC.start(full_mark: false)\n#{after}\nGC.start"
  end

  def assert_peak(bytes, method)
    peak = report(view: :peak)

    assert_in_epsilon bytes, peak.dig("total", "bytes"), 0.1
    assert_equal method, peak.dig("rows", 0, "method")
  end
end
