# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/control_helper"

class MonoAddressSpaceTest < MonoTest
  include ControlHelper

  ADDED_KB = (1..15_625)

  [%w[--idle], %w[--alloc=off], %w[--alloc=light], %w[--alloc=sampled --time=cpu],
   %w[--alloc=exact --time=wall --snapshot --rotate-size=10kB]].each do |flags|
    define_method("test_starting_adds_at_most_16_mb_with_#{flags.join("_")}") do
      assert_includes ADDED_KB, address_space(*run_command(*flags)) - address_space
    end
  end

  def test_starting_adds_as_little_under_other_settings_of_malloc_and_mono
    [{ "MALLOC_ARENA_MAX" => "1" }, { "MALLOC_ARENA_MAX" => "2" }, { "MONO_THREADS_SUSPEND" => "preemptive" }]
      .each { |env| assert_includes ADDED_KB, address_space(*run_command("--time=cpu"), env:) - address_space(env:) }
  end

  def test_requests_of_ctl_add_as_little
    controlled = address_space(*run_command("--idle")) do |mono|
      ctl(mono.pid, "start", "-o", "late.slot")
      mono.ask("")
      %w[snapshot stop].each { ctl(mono.pid, _1) }
    end

    assert_includes ADDED_KB, controlled - address_space
  end

  def test_a_killed_program_with_a_stuck_finalizer_has_its_samples_and_triggers
    mono = converse(*run_command("--time=cpu"), MONO, program("AddressSpace"), "stuck")
    mono.ask("")
    wait_until { seconds(by: :method).fetch("AddressSpace.Work", 0) > 0.25 && triggers.any? }
    Process.kill("KILL", mono.pid)
    finish(@launched)

    assert_in_delta 0.3, seconds(by: :method).fetch("AddressSpace.Work"), 0.1
    assert_equal [[false], ["GC.Collect"]], [completeness, triggers.map { _1["reason"] }]
  end

  private

  def address_space(*launcher, **options)
    mono = converse(*launcher, MONO, program("AddressSpace"), **options)
    yield mono if block_given?
    kilobytes = Integer(mono.ask(""))
    mono.input.close

    assert_predicate finish(@launched), :success?, program_errors
    kilobytes
  end

  def triggers
    report(view: :gc, timeline: true)["timeline"].select { _1["site"] == site_of("AddressSpace", "GC.Collect()") }
  end
end
