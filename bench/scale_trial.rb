# frozen_string_literal: true

require_relative "trial"
require_relative "usage"

module Bench
  # Records some runs of rdoc, whose recording is the largest, and times the commands that read them all.
  class ScaleTrial
    WORKLOAD = File.expand_path("workloads/rdoc.rb", __dir__.to_s)
    COMMANDS = ["report", "report --view growth", "export --format pprof -o -", "html -o -"].freeze

    def initialize(directory:, runs:, scale:, rounds:)
      @files = Array.new(runs) { File.join(directory, "run-#{_1}.slot") }
      @scale = scale
      @rounds = rounds
    end

    def column
      @files.each do |file|
        system({ "SCALE" => @scale.to_s }, *Trial.launcher("exact", file), RbConfig.ruby, WORKLOAD, exception: true)
      end
      { "input" => Usage.megabytes(@files.sum { File.size(_1) }),
        **COMMANDS.to_h { [_1, Usage.of([*Trial::SLOTLIGHT, *_1.split, *@files], @rounds)] } }
    end
  end
end
