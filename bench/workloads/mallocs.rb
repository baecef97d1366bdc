# frozen_string_literal: true

# Worst case for a malloc profiler: each round is one malloc and one free, and makes no object.
module Workload
  FILLER = ("x" * 1000).freeze

  def self.run(scale = 1.0)
    text = +""
    number = 0
    count = (20_000_000 * scale).to_i
    while number < count
      (text << FILLER).clear
      number += 1
    end
  end
end
Workload.run(Float(ENV.fetch("SCALE", 1))) if $PROGRAM_NAME == __FILE__
