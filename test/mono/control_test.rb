# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/control_helper"

class MonoControlTest < MonoTest
  include ControlHelper

  def test_an_idle_mono_records_between_start_and_stop_while_other_threads_collect
    %w[hybrid preemptive].each do |suspend|
      mono = idle_mono("churn", env: { "MONO_THREADS_SUSPEND" => suspend })
      mono.ask("11")
      ctl(mono.pid, "start", "-o", "out.slot")
      mono.ask("500")
      ctl(mono.pid, "stop")

      assert_equal "524", mono.ask("13")
      assert_equal({ site_of("Obedient", "new Widget()") => 500 }, tally(view: :live, class: "Widget", by: :site))
      assert_equal({ "worker" => 500 }, tally(class: "Widget", by: :thread))
      assert_no_warnings
      assert_ends_well mono
    end
  end

  def test_a_snapshot_needs_no_recording_and_joins_one_that_is_there
    mono = idle_mono("churn")
    mono.ask("300")
    ctl(mono.pid, "snapshot", "-o", "idle.slot")
    ctl(mono.pid, "start", "-o", "out.slot")
    mono.ask("40")
    ctl(mono.pid, "snapshot")
    ctl(mono.pid, "snapshot", "-o", "apart.slot")

    assert_ends_well mono
    assert_equal([300, 340, 340], %w[idle out apart].map { |name| in_heap("Widget", "#{name}.slot") })
    assert_match(/Obedient\.Kept/, succeed(COMMAND, "heap", "idle.slot", "--why", "Widget").out)
    assert_equal [40, [true]], [objects_of("Widget"), completeness]
  end

  def test_what_mono_cannot_do_is_refused_in_one_line
    mono = idle_mono

    assert_one_line(/leave out --time/, refusal("ctl", mono.pid, "start", "--time", "cpu"))
    assert_empty recordings
    %w[start stop].each { |verb| ctl(mono.pid, verb) }

    assert_one_line(/only once/, refusal("ctl", mono.pid, "start"))
    assert_ends_well mono
  end

  def test_a_mono_that_records_from_its_start_can_be_stopped
    mono = converse(*run_command("--time", "wall", "--alloc", "exact"), MONO, program("Obedient"))
    mono.ask("20")

    assert_equal %w[recording wall], statuses(@launched)[0].values_at("state", "time")
    ctl(mono.pid, "stop")
    mono.ask("5")

    assert_ends_well mono
    assert_equal [20, [true]], [objects_of("Widget"), completeness]
  end

  private

  def idle_mono(*arguments, env: {})
    converse(MONO, "--profile=slotlight:idle", program("Obedient"), *arguments,
             env: { "LD_LIBRARY_PATH" => ADAPTER_FOLDER, **env })
  end

  def assert_ends_well(mono)
    mono.input.close

    assert_predicate finish(@launched), :success?, program_errors
    assert_empty program_errors
  end
end
