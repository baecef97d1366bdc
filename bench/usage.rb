# frozen_string_literal: true

require "tempfile"

module Bench
  # The wall time and peak memory of a command, and how the tables print such figures.
  module Usage
    module_function

    def of(command, rounds, env: {})
      runs = Array.new(rounds) do
        Tempfile.create("usage") do |file|
          system(env, "time", "--format=%e %M", "--output=#{file.path}", *command, out: File::NULL, exception: true)
          file.read.split.map(&:to_f)
        end
      end
      "#{format("%.2f s", median(runs.map { _1.fetch(0) }))}, #{megabytes(median(runs.map { _1.fetch(1) }) * 1024)}"
    end

    def median(numbers) = numbers.sort.fetch(numbers.size / 2)

    def megabytes(bytes) = format(bytes < 1e7 ? "%.1f MB" : "%.0f MB", bytes / 1e6)
  end
end
