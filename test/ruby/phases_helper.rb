# frozen_string_literal: true

require_relative "test_helper"

# Programs here print a line "NAME FROM TO" for each phase, in seconds of the wall clock, and rest between phases.
# A range is asked for with a margin on each side, and the rests are longer than two margins.
module Phases
  MARGIN = 0.6
  REST = 1.5
  RUBY_PHASES = <<~RUBY.freeze
    $stdout.sync = true
    class Item; end
    def now = Process.clock_gettime(Process::CLOCK_REALTIME)
    def phase(name, rest: #{REST})
      from = now
      yield
      printf("%s %f %f\\n", name, from, now)
      sleep rest
    end
    sleep #{REST}
  RUBY

  private

  # Returns the `--from` and `--to` of each phase, by name. `first` is the recording that began first.
  def phases_in(output, first = "out.slot")
    start = start_of(first)
    output.lines.map(&:split).to_h do |name, from, to|
      [name, { from: seconds_flag(Float(from) - start - MARGIN), to: seconds_flag(Float(to) - start + MARGIN) }]
    end
  end

  def seconds_flag(seconds) = "#{(seconds.clamp(0..) * 1000).round}ms"

  # The third field of the first record is the start in Unix nanoseconds.
  def start_of(file)
    numbers = File.binread(path(file), 64, 21).scan(/[\x80-\xff]*[\x00-\x7f]/n)
    numbers[3].bytes.reverse.reduce { |high, byte| (high << 7) | (byte & 0x7f) } / 1e9
  end

  def totals_by_phase(phases, *files, of: "objects", **options)
    phases.transform_values { report(*files, **options, **_1).dig("total", of) }
  end
end
