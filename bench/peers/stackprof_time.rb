# frozen_string_literal: true

require "stackprof"

StackProf.start(mode: :wall, interval: 1000, raw: true)
at_exit do
  StackProf.stop
  StackProf.results(ENV.fetch("BENCH_OUTPUT"))
end
