# frozen_string_literal: true

require_relative "test_helper"

class ResidentMemoryTest < SlotlightTest
  MB = 1 << 20
  PRELUDE = <<~RUBY
    def resident = File.read("/proc/self/status")[/VmRSS:\\s*(\\d+)/, 1].to_i * 1024
    def spike(megabytes) = ("x" * (megabytes << 20)).then { |text| resident.tap { text.clear } }
    GC.disable
  RUBY

  def test_every_mode_sees_memory_rise_with_no_collection_and_no_end
    [%w[--alloc exact], %w[--alloc light], %w[--alloc off]].each do |flags|
      launcher, line = record_in_background(%(#{PRELUDE}$kept = "x" * (80 << 20); puts resident; sleep), *flags)
      wait_until { curve.max > Integer(line) - MB }
      signal_group(:KILL, launcher)
      finish(launcher)

      assert_in_delta Integer(line), curve.last, 4 * MB
      assert_operator curve.first, :<, Integer(line) - (70 * MB)
    end
  end

  def test_a_peak_between_two_readings_is_kept
    highest = Integer(record("#{PRELUDE}p spike(30)", "--alloc", "off").out)

    assert_in_delta highest, curve.max, 2 * MB
    assert_operator curve.last, :<, highest - (25 * MB)
  end

  def test_a_peak_before_the_recording_is_not_its_own
    highest = Integer(run_with_api("#{PRELUDE}p spike(90); Slotlight.start(output: 'out.slot'); sleep 0.3").out)

    assert_operator curve.max, :<, highest - (60 * MB)
  end

  def test_a_child_that_never_collects_has_readings_without_its_parents_peak
    highest, child = record("#{PRELUDE}p spike(90), Process.wait(fork { sleep 0.3; exit! })", "--alloc",
                            "off").out.split

    assert_includes MB..(Integer(highest) - (60 * MB)), curve("out-#{child}.slot").max
  end

  def test_an_idle_process_writes_nothing
    record("sleep 2", "--alloc", "off")

    assert_operator curve.size, :<, 10
  end

  private

  def curve(file = "out.slot")
    succeed(COMMAND, "export", file, "--format", "chrome", "-o", "trace.json")
    JSON.parse(File.read(path("trace.json")))["traceEvents"].filter_map do |event|
      event["args"].values.first if event["ph"] == "C" && event["name"].match?(/resident/i)
    end
  end
end
