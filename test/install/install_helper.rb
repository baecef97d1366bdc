# frozen_string_literal: true

require_relative "../ruby/test_helper"

# Tests that build Slotlight from a copy of its source, with nothing built.
class SourceCopyTest < SlotlightTest
  PROGRAM = "class Item; end; 42.times { Item.new }"
  SOURCES = %w[CMakeLists.txt LICENSE README.md cmake docs exe ext include lib share sig slotlight.gemspec src
               viewer].freeze

  def setup
    super
    FileUtils.mkdir(path("source"))
    FileUtils.cp_r(SOURCES.map { |name| File.join(ROOT, name) }, path("source"))
    FileUtils.rm_r(path("source/lib/slotlight/native"))
  end

  private

  # One command compiles all the source, which takes minutes on a busy machine.
  def patience = 5 * super

  # The text report shows that the adapter finds the command, too.
  def assert_records_mono(*command, env:)
    FileUtils.rm_f([path("mono.slot"), path("mono.txt")])
    succeed("mcs", "-out:cells.exe", File.join(PROGRAMS, "mono/Degraded.cs"))
    succeed(*command, "cells.exe", env: { **env, "SLOTLIGHT_OUTPUT" => "mono.slot", "SLOTLIGHT_REPORT" => "mono.txt" })

    assert_equal 100_000, objects_of("Cell", "mono.slot")
    assert_match(/^Allocated: .*Cell/, File.read(path("mono.txt")))
  end
end
