# frozen_string_literal: true

require "memory_profiler"

MemoryProfiler.start
at_exit { MemoryProfiler.stop.pretty_print(to_file: ENV.fetch("BENCH_OUTPUT")) }
