# frozen_string_literal: true

require "stackprof"

StackProf.start(mode: :object, interval: 1, raw: true)
at_exit do
  StackProf.stop
  StackProf.results(ENV.fetch("BENCH_OUTPUT"))
end
