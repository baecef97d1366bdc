# frozen_string_literal: true

require "json"
require "tmpdir"
require_relative "shop"
require_relative "trial"
require_relative "usage"

module Bench
  # What sampling malloc adds to each mode, and whether its total agrees with heaptrack's.
  class NativeTable
    WORKLOADS = %w[request rdoc churn rails mallocs].freeze
    MODES = %w[exact light].freeze
    OFF = "--native=off"

    def initialize(directory:, rounds:, peer_rounds:)
      @directory = directory
      @rounds = rounds
      @peer_rounds = peer_rounds
    end

    def columns = WORKLOADS.map { |workload| workload == "rails" ? in_shop { column(workload) } : column(workload) }

    # The bytes that a real leak leaves, as each tool has them.
    def totals
      trial = new_trial("lost_json")
      trial.cpu_seconds("light")
      estimate = trial.native_bytes.map { Usage.megabytes(_1) }.join(" ± ")
      trial.cpu_seconds(Trial::HEAPTRACK)
      { "Slotlight" => estimate,
        "heaptrack" => Usage.megabytes(leaked_by_heaptrack) }
    end

    private

    def new_trial(workload) = Trial.new(workload, directory: @directory, peers: "", ruby_flags: [])

    def leaked_by_heaptrack
      said = IO.popen(["heaptrack_print", *Dir.glob("#{@directory}/lost_json.slot.{gz,zst}")], &:read)
      said[/^total memory leaked: ([\d.]+)M/, 1].to_f * 1e6
    end

    def column(workload)
      trial = new_trial(workload)
      { "noise: light #{OFF}, over itself" => ratio(trial, "light #{OFF} --quiet", "light #{OFF}", @rounds),
        **MODES.to_h { ["#{_1}, over #{_1} #{OFF}", ratio(trial, _1, "#{_1} #{OFF}", @rounds)] },
        "heaptrack, over unprofiled" => ratio(trial, Trial::HEAPTRACK, Trial::BASELINE, @peer_rounds) }
    end

    def ratio(trial, profiler, baseline, rounds)
      return "" if rounds.zero?

      format("%.3f", Usage.median(Array.new(rounds) { trial.ratio_side_by_side(profiler, baseline) }))
    end

    def in_shop(&)
      shop = Shop.new(Dir.mktmpdir("shop", @directory))
      shop.bundle
      outside = ENV.to_h
      ENV.update(shop.env.merge("RAILS_ENV" => "production"))
      Dir.chdir(shop.root, &).tap { ENV.replace(outside) }
    end
  end
end
