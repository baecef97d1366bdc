# frozen_string_literal: true

require "pty"
require_relative "../ruby/test_helper"

class ProgressTest < SlotlightTest
  def test_a_terminal_sees_slow_reading_and_then_only_the_answer
    record("Object.new")
    ["report", "html -o page.html", "export --format pprof -o out.pprof"].each do |command|
      script = "(sleep 1; cat out.slot) | '#{COMMAND}' #{command} /dev/stdin > /dev/null"

      assert_match(/\A\rReading\.\.\..*\r +\r(slotlight: warning: .*\r\n)*\z/, seen_on_terminal(script), command)
      refute_match(/Reading/, succeed("sh", "-c", script).err)
    end
  end

  private

  def seen_on_terminal(script)
    PTY.open do |terminal, device|
      finish(launch("sh", "-c", script, err: device))
      # A terminal passes text on some time after the write, so a mark shows where it ends.
      device.syswrite("\0")
      terminal.gets("\0", chomp: true)
    end
  end
end
