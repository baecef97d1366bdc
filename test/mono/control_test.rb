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
      assert_widgets 500, "worker"
      assert_ends_well mono
    end
  end

  def test_each_of_many_recordings_is_exact_while_threads_come_and_go
    %w[hybrid preemptive].each do |suspend|
      mono = idle_mono("churn", "swarm", env: { "MONO_THREADS_SUSPEND" => suspend })
      { "first" => 500, "second" => 70, "third" => 300 }.each do |thread, count|
        mono.ask(thread)
        record_widgets(mono, 9, "--alloc", "sampled")
        record_widgets(mono, count)

        assert_widgets count, thread
        assert_empty tally(class: "Mayfly", by: :site).keys - [site_of("Obedient", "new Mayfly()")]
      end

      assert_ends_well mono
    end
  end

  def test_later_recordings_take_no_more_address_space
    mono = idle_mono
    sizes = Array.new(4) do
      record_widgets(mono, 10)
      File.read("/proc/#{mono.pid}/status")[/VmSize:\s*(\d+)/, 1].to_i
    end

    assert_operator sizes.last - sizes.first, :<, 16_000
    assert_ends_well mono
  end

  def test_a_recording_that_has_failed_can_be_followed
    mono = idle_mono("churn")
    ctl(mono.pid, "start", "-o", "cut.slot")
    File.truncate(path("cut.slot"), 0)
    wait_until { statuses(mono.pid)[0]["state"] == "idle" }
    record_widgets(mono, 60)

    assert_widgets 60, "worker"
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
    assert_ends_well mono
    mono = converse(*run_command("--alloc", "off"), MONO, program("Obedient"))
    ctl(mono.pid, "stop")

    assert_one_line(/only if it was run with --idle/, refusal("ctl", mono.pid, "start", "--alloc", "exact"))
    assert_ends_well mono
  end

  def test_a_mono_that_records_from_its_start_can_be_stopped_and_started_again
    mono = converse(*run_command("--time", "wall", "--alloc", "exact"), MONO, program("Obedient"))
    mono.ask("20")

    assert_equal %w[recording wall], statuses(@launched)[0].values_at("state", "time")
    ctl(mono.pid, "stop")
    mono.ask("5")

    assert_equal [20, [true]], [objects_of("Widget"), completeness]
    ctl(mono.pid, "start", "-o", "later.slot", "--snapshot")
    mono.ask("7")

    assert_ends_well mono
    assert_equal({ "Widget" => 7 }, tally("later.slot", view: :live, class: "Widget", by: :class))
    assert_equal 32, in_heap("Widget", "later.slot")
  end

  private

  # Some are made before the start too, and must not count.
  def record_widgets(mono, count, *flags)
    FileUtils.rm_f(path("out.slot"))
    mono.ask("11")
    ctl(mono.pid, "start", "-o", "out.slot", *flags)
    mono.ask(count.to_s)
    ctl(mono.pid, "stop")
  end

  def assert_widgets(count, thread)
    assert_equal({ site_of("Obedient", "new Widget()") => count }, tally(view: :live, class: "Widget", by: :site))
    assert_equal({ thread => count }, tally(class: "Widget", by: :thread))
    assert_equal [true], completeness
    assert_no_warnings
  end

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
