# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/control_helper"

class MonoAttachTest < MonoTest
  include ControlHelper

  def test_a_mono_without_slotlight_is_told_how_to_start
    mono = converse(MONO, program("Obedient"))

    assert_one_line(/is Mono.*slotlight run --idle/, refusal("attach", mono.pid))
    assert_equal "3", mono.ask("3")
  end

  def test_an_idle_mono_is_recorded_until_the_command_is_killed
    mono = converse(MONO, "--profile=slotlight:idle", program("Obedient"), env: { "LD_LIBRARY_PATH" => ADAPTER_FOLDER })
    command = launch(COMMAND, "attach", mono.pid.to_s, *%w[--timeout 60 -q -o out.slot])
    wait_until { statuses(mono.pid).dig(0, "state") == "recording" }
    mono.ask("30")
    Process.kill(:KILL, command)
    wait_until { completeness == [true] }

    assert_equal 30, objects_of("Widget")
  end
end
