# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/phases_helper"

# A range of time has the objects that were allocated in it, with no collection to time them.
class MonoCheckpointsTest < MonoTest
  include Phases

  COUNTS = { "3000" => 3000, "0" => 0, "500" => 500 }.freeze

  def test_a_burst_before_a_sleep_is_timed_to_the_burst
    assert_equal COUNTS, totals_by_phase(phases_in(record_mono("Phases").out), class: "Item")
  end

  def test_with_no_objects_a_killed_process_has_its_title_and_its_resident_memory
    execute(*run_command("--alloc", "off"), MONO, program("Phases"), "kill")
    succeed(COMMAND, "export", "out.slot", "--format", "chrome", "-o", "trace.json")
    readings = JSON.parse(File.read(path("trace.json")))["traceEvents"].select { _1["name"].match?(/resident/i) }

    assert_equal "Phases.exe", report.dig("processes", 0, "title")
    assert_operator readings.size, :>, 1
  end

  def test_ranges_survive_a_kill
    output = execute(*run_command, MONO, program("Phases"), "kill").out

    assert_equal [false], completeness
    assert_equal COUNTS, totals_by_phase(phases_in(output), class: "Item")
  end
end
