# frozen_string_literal: true

require_relative "control_helper"

# Keywords that concern something which is already running.
class OptionsTest < SlotlightTest
  include ControlHelper

  def test_control_false_ends_the_listener_here_and_in_later_children
    program = idle_ruby

    assert_equal 1, statuses(program.pid).size
    assert_equal "true", program.ask("Slotlight.start(control: false)")
    child = program.ask("r, w = IO.pipe; fork { sleep 0.01; w.puts; sleep }.tap { r.gets }")

    [program.pid, child].each do |pid|
      assert_match(/SLOTLIGHT_CONTROL/, refusal("ctl", pid, "status"))
      wait_until { Dir["/proc/#{pid}/task/*/comm"].none? { thread_name(_1).match?(/slotlight-(ctl|req)/) } }
    end
    program.ask("Slotlight.stop; Slotlight.start")

    assert_match(/SLOTLIGHT_CONTROL/, refusal("ctl", program.pid, "stop"))
  end

  def test_control_true_wins_over_the_variable_each_time
    program = idle_ruby(env: { "SLOTLIGHT_CONTROL" => "off" })
    2.times do
      program.ask("Slotlight.start(control: true)")

      assert_match(/stopped/, ctl(program.pid, "stop"))
      program.ask("Slotlight.record(control: false) {}")
      refusal("ctl", program.pid, "status")
    end
  end

  def test_a_snapshot_can_leave_out_the_strings_that_its_recording_would_keep
    { "false" => false, "nil" => true }.each do |keyword, is_kept|
      record("$kept = 'sec' + 'recy'; Slotlight.snapshot(snapshot_strings: #{keyword})", "--snapshot-strings")

      assert_equal is_kept, File.binread(path("out.slot")).include?("secrecy")
    end
  end

  def test_a_snapshot_refuses_an_option_that_it_would_ignore
    assert_match(/unknown keyword: :max_disk/, run_with_api("Slotlight.snapshot(max_disk: '1MB') rescue p $!").out)
  end

  private

  def thread_name(file)
    File.read(file)
  rescue SystemCallError
    ""
  end
end
