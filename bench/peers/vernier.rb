# frozen_string_literal: true

require "vernier"

# A long interval leaves only the cost of the allocations.
Vernier.start_profile(out: ENV.fetch("BENCH_OUTPUT"), interval: 1_000_000, allocation_interval: 1)
at_exit { Vernier.stop_profile }
