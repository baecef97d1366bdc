# frozen_string_literal: true

require_relative "../ruby/time_helper"

# Tests profile real processes of the Mono that $MONO names, or else of the one on PATH.
class MonoTest < TimeTest
  MONO = ENV.fetch("MONO", "mono")
  SOURCES = File.join(PROGRAMS, "mono")
  ADAPTER_FOLDER = File.dirname(File.join(LIB, Slotlight::Installation::MONO_MODULE))
  COMPILED = File.realpath(Dir.mktmpdir("slotlight-mono"))
  COMPILING = Mutex.new

  Minitest.after_run { FileUtils.rm_rf(COMPILED) }

  private

  def program(name)
    File.join(COMPILED, "#{name}.exe").tap do |assembly|
      COMPILING.synchronize do
        succeed("mcs", "-debug", "-unsafe", "-out:#{assembly}", "#{SOURCES}/#{name}.cs") unless File.exist?(assembly)
      end
    end
  end

  # Records a program of test/programs/mono into out.slot.
  def record_mono(name, *arguments, flags: [], mono: [], **options)
    succeed(*run_command(*flags), MONO, *mono, program(name), *arguments, **options)
  end

  # The site of the one line that has this text.
  def site_of(name, text)
    lines = File.readlines("#{SOURCES}/#{name}.cs").each_with_index.select { |line, _| line.include?(text) }

    assert_equal 1, lines.size, text
    "#{SOURCES}/#{name}.cs:#{lines[0][1] + 1}"
  end

  def paths_of(name) = tally(view: :paths, class: name)

  def assert_no_warnings = assert_empty(flaws)
end
