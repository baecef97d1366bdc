# frozen_string_literal: true

require_relative "test_helper"

# The survey of pages, and the split of resident memory.
class FragmentationTest < SlotlightTest
  SCATTER = <<~RUBY
    class Survivor; end
    def scatter = Array.new(300_000) { Survivor.new }
    Thread.new { $kept = scatter.then { |all| all.select.with_index { |_, i| (i % 20).zero? }.tap { all.clear } } }.join
  RUBY
  MEGABYTE = 1 << 20
  JEMALLOC = "libjemalloc.so.2"

  def test_occupancy_equals_what_objectspace_counts
    total, live = record(<<~RUBY, "--alloc=off", "--heap-map").out.split.map(&:to_i)
      #{SCATTER}
      counts = {}
      2.times { GC.start; ObjectSpace.count_objects(counts) }
      puts counts[:TOTAL], counts[:TOTAL] - counts[:FREE]
    RUBY
    heap = report(view: :fragmentation)

    assert_equal live, heap.dig("heap", "live_slots")
    assert_operator heap.dig("heap", "slots"), :>=, total
    assert_equal(VERSION < 3.2 ? [40] : [40, 80, 160, 320, 640], heap["slot_sizes"].map { _1["slot_size"] })
  end

  def test_sparse_pages_are_charged_to_the_code_that_made_their_survivors
    record(SCATTER)
    heap = report(view: :fragmentation, by: :method)
    row = heap["rows"].first

    assert_equal "Object#scatter", row["name"]
    assert_includes 14_000..15_000, row["objects"]
    assert_in_epsilon 20 * 40 * row["objects"], row["bytes"], 0.05
    assert_in_epsilon 285_000 * 40, heap.dig("heap", "compactable_bytes"), 0.1
    assert_match(/^ +>?\d+% +1\d\.\d MB +1[45],\d+ +app +main.rb:2 /, text)
  end

  %w[exact off].each do |mode|
    define_method(:"test_compaction_cures_it_when_#{mode}") do
      record("#{SCATTER}GC.start\nGC.compact", "--alloc=#{mode}")

      assert_operator report(view: :fragmentation).dig("heap", "compactable_bytes"), :<, 1_500_000
    end
  end

  def test_a_killed_process_keeps_its_last_survey
    launcher, pid = record_in_background("#{SCATTER}GC.start\nputs $$\nsleep", "--heap-map")
    Process.kill(:KILL, pid.to_i)
    finish(launcher)

    assert_includes 14_000..15_000, tally(view: :fragmentation, by: :class)["Survivor"]
  end

  def test_a_run_with_no_major_collection_says_so
    record("GC.disable", "--alloc=off")

    assert_includes text, "it had no major GC, so its pages were not surveyed"
  end

  def test_a_leak_of_strings_is_memory_that_objects_own
    record("$kept = Array.new(100) { 'x' * #{MEGABYTE} }")

    assert_growth "owned_bytes", 100, "object buffers"
  end

  def test_a_leak_in_c_is_the_rest
    record("#{libc}100.times { FILL.call(MALLOC.call(#{MEGABYTE}), 1, #{MEGABYTE}) }")

    assert_growth "other_bytes", 100, "native"
  end

  def test_holes_between_mallocs_are_memory_that_malloc_holds_free
    record(<<~RUBY)
      Thread.new { $kept = Array.new(40_000) { |i| "x" * (i.even? ? 1000 : 5243) }.each { _1.clear if _1.size > 1000 } }.join
    RUBY

    assert_growth "malloc_free_bytes", 100, "allocator free"
  end

  def test_jemalloc_is_asked_when_it_is_the_malloc
    record("$kept = Array.new(100) { 'x' * #{MEGABYTE - 1} }.each(&:clear)",
           env: { "LD_PRELOAD" => JEMALLOC, "MALLOC_CONF" => "dirty_decay_ms:-1" })

    assert_growth "malloc_free_bytes", 100, "allocator free"
  end

  private

  def libc
    <<~RUBY
      require "fiddle"
      MALLOC = Fiddle::Function.new(Fiddle::Handle::DEFAULT["malloc"], [Fiddle::TYPE_SIZE_T], Fiddle::TYPE_VOIDP)
      FILL = Fiddle::Function.new(Fiddle::Handle::DEFAULT["memset"],
                                  [Fiddle::TYPE_VOIDP, Fiddle::TYPE_INT, Fiddle::TYPE_SIZE_T], Fiddle::TYPE_VOID)
    RUBY
  end

  def text = succeed(COMMAND, *%w[report out.slot --view fragmentation]).out

  def assert_growth(part, megabytes, name)
    first, last = report(view: :fragmentation).dig("memory", 0, "resident").values_at(0, -1)

    assert_in_epsilon megabytes * MEGABYTE, last[part] - first[part], 0.1
    assert_equal last["resident_bytes"], last.except("time_ns", "resident_bytes").values.sum
    assert_in_epsilon megabytes * MEGABYTE, tally(view: :memory, of: "growth_bytes")[name], 0.1
  end
end
