# frozen_string_literal: true

require "vernier"

Vernier.start_profile(out: ENV.fetch("BENCH_OUTPUT"), interval: 1000)
at_exit { Vernier.stop_profile }
