# frozen_string_literal: true

require_relative "phases_helper"

# A range of time has the objects and bytes that were allocated in it, wherever the collections fell.
class CheckpointsTest < SlotlightTest
  include Phases

  BURSTS = <<~RUBY
    def make(count) = count.times { Item.new }
    [3000, 0, 500].each { |count| phase(count) { make(count) } }
  RUBY
  BURST_COUNTS = { "3000" => 3000, "0" => 0, "500" => 500 }.freeze

  def test_a_burst_before_a_sleep_is_timed_to_the_burst
    assert_equal BURST_COUNTS, totals_by_phase(phases_of("GC.disable\n#{BURSTS}"), class: "Item")
  end

  def test_ranges_survive_a_kill
    program = write("main.rb", "#{RUBY_PHASES}GC.disable\n#{BURSTS}" \
                               "phase(:last, rest: 0) { make(7) }\nProcess.kill(:KILL, $$)")
    phases = phases_in(execute(*run_command, RUBY, program).out)

    assert_equal BURST_COUNTS.merge("last" => 7), totals_by_phase(phases, class: "Item")
  end

  def test_a_running_process_has_its_ranges_and_writes_nothing_while_it_sleeps
    _, line = record_in_background("#{RUBY_PHASES}phase(:burst) { 900.times { Item.new } }; $stdout.close; sleep")
    sleep REST * 2
    before = File.binread(path("out.slot"))
    sleep REST

    assert_equal before, File.binread(path("out.slot"))
    assert_equal({ "burst" => 900 }, totals_by_phase(phases_in(line), class: "Item"))
    assert_equal 0, report(class: "Item", to: "1s").dig("total", "objects")
  end

  def test_a_slow_trickle_is_timed
    phases = phases_of("[8, 3].each { |count| phase(count) { count.times { sleep 0.17; Item.new } } }")

    assert_equal({ "8" => 8, "3" => 3 }, totals_by_phase(phases, class: "Item"))
  end

  def test_sampled_and_light_recordings_are_timed
    source = "GC.disable\n#{BURSTS.sub("3000, 0, 500", "400_000, 0")}"
    %w[sampled light].each do |mode|
      totals = totals_by_phase(phases_of(source, "--alloc=#{mode}"), class: "Item")

      assert_equal({ "400000" => objects_of("Item"), "0" => 0 }, totals, mode)
      assert_in_epsilon 400_000, totals["400000"], 0.3
    end
  end

  # One line makes both, so only the time of each string's birth tells their bytes apart.
  def test_bytes_are_timed_to_the_birth_and_not_to_the_sizing
    phases = phases_of(<<~RUBY)
      GC.disable
      KEPT = []
      [100_000, 1_000, 2_000_000].each { |size| phase(size) { 40.times { |n| s = "x" * size; KEPT << s if n.odd? } } }
    RUBY

    totals_by_phase(phases, of: "bytes", class: "String").each do |size, bytes|
      assert_in_delta 40 * size.to_i, bytes, 10_000
    end
  end

  def test_growth_is_timed_to_when_it_happened
    ["GC.disable", "4.times { GC.start }"].each do |collector|
      phases = phases_of(<<~RUBY)
        CHUNK = "x" * 100_000
        text, table = +"", {}
        #{collector}
        sleep #{REST}
        phase(:text) { 200.times { text << CHUNK } }
        phase(:table) { 300_000.times { table[_1] = 1 } }
        phase(:nothing) { }
      RUBY
      strings, hashes = %w[String Hash].map { totals_by_phase(phases, of: "bytes", class: _1) }

      assert_equal([["text"], ["table"]], [strings, hashes].map { _1.select { |_, bytes| bytes > 50_000 }.keys })
      assert_operator strings["text"], :>=, 20_000_000
      assert_operator hashes["table"], :>=, 300_000 * 24
    end
  end

  def test_an_object_that_shrinks_leaves_no_range_with_less_than_nothing
    phases = phases_of(<<~RUBY)
      text = nil
      phase(:made) { text = "x" * 5_000_000; GC.start }
      phase(:cleared) { text.clear; GC.start }
    RUBY

    totals_by_phase(phases, of: "bytes", class: "String").each_value { assert_includes 0..10_000, _1 }
  end

  def test_a_shared_buffer_is_timed_to_its_first_owner
    phases = phases_of(<<~RUBY)
      GC.disable
      texts = nil
      phase(:made) { texts = Array.new(50) { "x" * 100_000 } }
      phase(:shared) { COPIES = texts.map(&:dup) }
    RUBY
    bytes = totals_by_phase(phases, of: "bytes", class: "String")

    assert_in_delta 5_000_000, bytes["made"], 20_000
    assert_includes 0..20_000, bytes["shared"]
  end

  # No Ruby code runs while Marshal reads, and it waits for each half.
  def test_objects_are_timed_within_one_long_c_call
    source = <<~RUBY
      bytes = Marshal.dump(Array.new(2) { Array.new(1000) { Item.new } })
      GC.disable
      reader, writer = IO.pipe
      Thread.new do
        sleep #{REST}
        phase(:first) { writer.write(bytes.byteslice(0, bytes.size / 4)) }
        phase(:second) { writer.write(bytes.byteslice((bytes.size / 4)..)) }
      end.then { Marshal.load(reader) && _1.join }
    RUBY
    totals = totals_by_phase(phases_of(source), class: "Item")

    assert_includes 250..500, totals["first"] # it reads ahead, and so stops a little early
    assert_equal 2000, totals.values.sum
  end

  def test_a_forked_child_has_checkpoints_of_its_own
    output = record("#{RUBY_PHASES}Process.wait(fork do\nGC.disable\n#{BURSTS}end)").out

    assert_equal BURST_COUNTS, totals_by_phase(phases_in(output), *recordings, class: "Item")
  end

  def test_ranges_hold_across_rotation
    source = "def make(count) = count.times { Item.new }\n[30, 50].each { |n| phase(n) { make(n) }; GC.start }"
    output = record(RUBY_PHASES + source, "--rotate-time=1s").out

    assert_operator recordings.size, :>, 2
    assert_equal({ "30" => 30, "50" => 50 }, totals_by_phase(phases_in(output), *recordings, class: "Item"))
  end

  private

  def phases_of(source, *flags) = phases_in(record(RUBY_PHASES + source, *flags).out)
end
