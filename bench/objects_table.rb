# frozen_string_literal: true

require_relative "mono_trial"
require_relative "rails_trial"
require_relative "trial"
require_relative "usage"

module Bench
  # The headline: what counting objects costs on every workload, beside the floor and the peers.
  class ObjectsTable
    WORKLOADS = %w[request rdoc churn shifting].freeze
    TITLES = [*WORKLOADS, "Rails", "Mono, mcs"].freeze
    PROFILERS = ["#{Trial::BASELINE} again", Trial::EMPTY_HOOK, *Trial::MODES].freeze
    WITH_YJIT = [Trial::EMPTY_HOOK, "exact", "sampled"].freeze
    # It keeps every object's whole stack, which here takes over 10 GB.
    UNAFFORDABLE = { "shifting" => %w[stackprof] }.freeze

    def initialize(directory:, peers:, rounds:, peer_rounds:)
      @directory = directory
      @peers = peers
      @rounds = rounds
      @peer_rounds = peer_rounds
    end

    def columns(sources:, warm_up:) = [*WORKLOADS.map { ruby_column(_1) }, rails_column(warm_up), mono_column(sources)]

    private

    def ruby_column(workload)
      plain = Trial.new(workload, directory: @directory, peers: @peers, ruby_flags: [])
      yjit = Trial.new(workload, directory: @directory, peers: @peers, ruby_flags: ["--yjit"])
      peers = Trial::OBJECT_PEERS - UNAFFORDABLE[workload].to_a
      cells(plain, PROFILERS, @rounds).merge(label_yjit(cells(yjit, WITH_YJIT, @rounds)),
                                             cells(plain, peers, @peer_rounds))
    end

    def rails_column(warm_up)
      plain, yjit = { false => PROFILERS, true => WITH_YJIT }.map do |with_yjit, profilers|
        RailsTrial.new(directory: @directory, rounds: @rounds, warm_up:, profilers:, yjit: with_yjit)
                  .columns.fetch(1).slice(*profilers).transform_values { format("%.2f", Float(_1)) }
      end
      (plain || {}).merge(label_yjit(yjit || {}))
    end

    def mono_column(sources)
      trial = MonoTrial.new(directory: @directory, sources:)
      cells(trial, PROFILERS, @rounds).merge(cells(trial, [MonoTrial::LOG_PROFILER], @peer_rounds))
    end

    def label_yjit(cells) = cells.transform_keys { "#{_1}, YJIT" }

    def cells(trial, profilers, rounds)
      return {} if rounds.zero?

      profilers.to_h do |profiler|
        median = Usage.median(Array.new(rounds) { trial.ratio_side_by_side(profiler) })
        [profiler, format(median < 5 ? "%.2f" : "%.0f", median)]
      end
    end
  end
end
