# frozen_string_literal: true

require "open3"
require_relative "test_helper"

# Pictures are read back with netpbm.
class HeapMapTest < SlotlightTest
  def test_a_frame_has_the_slots_that_objectspace_counts
    number, *expected = record(<<~RUBY, "--heap-map", "--alloc=off").out.split.map(&:to_i)
      counts = {}
      $kept = Array.new(5000) { |i| Rational(i, 5001) }
      2.times { GC.start; GC.disable; ObjectSpace.count_objects(counts); GC.start }
      puts GC.count, counts[:TOTAL] - counts[:FREE], counts[:FREE], counts[:T_RATIONAL]
    RUBY
    slots = slots_by_meaning(number, 0, draw("--color=type"))

    assert_equal expected, [slots.except("free").values.sum, *slots.values_at("free", "T_RATIONAL")]
  end

  def test_the_dead_show_at_the_end_of_marking_and_are_gone_after_the_sweep
    number = record(<<~RUBY, "--heap-map").out.to_i
      class Item; end
      GC.disable
      Thread.new { 50_000.times { Item.new } }.join
      GC.start
      puts GC.count
    RUBY
    legend = draw("--color=class")
    start, marked, swept = (0..2).map { |phase| slots_by_meaning(number, phase, legend) }

    assert_equal (3 * report(view: :gc).dig("total", "collections")) + 3, Dir.glob(path("frames/*.ppm")).size
    assert_includes @layout, "Frames written: #{Dir.glob(path("frames/*.ppm")).size},"
    assert_equal 50_000, start["Item"]
    assert_operator marked["dead, and not yet swept"], :>=, 50_000
    assert_nil swept["Item"]
  end

  def test_compaction_gathers_survivors_on_few_pages_and_rows_stay_in_place
    numbers = succeed(*run_command("--heap-map"), RUBY, "#{PROGRAMS}/fragmenting.rb").out.split.map(&:to_i)
    color = draw("--color=class").key("Survivor")
    before, after = numbers.map { |number| rows_of(number, 2).map { |row| row.count(color) } }

    assert_equal before.size, after.size
    assert_equal before.sum, after.sum
    assert_operator after.count(&:positive?) * 3, :<, before.count(&:positive?)
    assert_equal(*[[numbers.first, 2], [numbers.first + 1, 0]].map { |frame| rows_of(*frame).map { _1.count(color) } })
  end

  def test_png_and_ppm_have_the_same_pixels_and_the_legend_keeps_names_as_text
    record("$kept = Module.new.const_set(:Inner, Class.new).then { |odd| Array.new(99_999) { odd.new } }", "--heap-map")
    draw("--color=class")
    succeed(COMMAND, *%w[heapmap out.slot --color class -o frames])
    frame = Dir.glob(path("frames/*.2.png")).max

    assert_equal File.binread(frame.sub("png", "ppm")), Open3.capture2("pngtopnm", frame, binmode: true).first
    assert_includes File.read(path("frames/legend.svg")), ">#&#60;Module&#62;::Inner</text>"
  end

  def test_frames_are_thinned_to_the_budget_and_reports_say_so
    succeed(*run_command("--heap-map", "--heap-map-budget=1", "--alloc=off"), RUBY, "#{WORKLOADS}/request.rb")

    assert_operator File.size(path("out.slot")), :<, 1_400_000
    assert_warns(/the heap map was thinned, in the end to one GC in \d+/)
  end

  def test_a_recording_without_frames_says_how_to_get_them
    record("")
    result = slotlight(*%w[heapmap out.slot -o frames])

    assert_equal 2, result.status.exitstatus
    assert_one_line(/has no heap map; record one with slotlight run --heap-map/, result.err)
  end

  Dir.glob("#{PROGRAMS}/cases/*.rb").each do |file|
    define_method(:"test_#{File.basename(file, ".rb")}_is_unharmed_by_the_heap_map") do
      assert_equal "ok\n", succeed(*run_command("--heap-map"), RUBY, file).out
    end
  end

  private

  # Returns the legend: each colour's meaning.
  def draw(*flags)
    @layout = succeed(COMMAND, "heapmap", "out.slot", "--format=ppm", "-o", "frames", *flags).out
    @layout.scan(/^  #(\h{6})  (.*)$/).to_h.transform_keys { |color| [color].pack("H*") }
  end

  def rows_of(number, phase)
    picture, = Open3.capture2("pamtopnm", path(format("frames/%08d.%d.ppm", number, phase)), binmode: true)
    _, size, _, pixels = picture.split("\n", 4)
    width, height = size.split.map(&:to_i)
    pixels.unpack("a3" * (width * height)).each_slice(width).to_a
  end

  def slot_width_at(line)
    groups = @layout.scan(/(\d+) B from line (\d+)/).map { |pair| pair.map(&:to_i) }
    groups.reverse.find { |_, top| top <= line }.first / groups.first.first
  end

  def slots_by_meaning(number, phase, legend)
    slots = Hash.new(0)
    rows_of(number, phase).each_with_index do |row, line|
      row.tally.each { |color, pixels| slots[legend.fetch(color)] += pixels / slot_width_at(line) }
    end
    slots.except("no page").transform_values { |count| count / @layout[/rows of (\d+)/, 1].to_i }
  end
end
