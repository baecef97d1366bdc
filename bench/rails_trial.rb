# frozen_string_literal: true

require "etc"
require "tmpdir"
require_relative "shop"
require_relative "trial"
require_relative "usage"

module Bench
  # Measures examples/rails under `wrk`. All profilers' servers are up and warm at once, and take
  # turns in short bursts, so that a machine's drift hits them alike.
  class RailsTrial
    BASELINE = Trial::BASELINE
    PAGE = "/products"
    # Two processes of one program differ a little in speed, so no server is used for long.
    ROUNDS_PER_SERVER = 5
    BURST_SECONDS = 3
    # YJIT needs some of this, and light mode the rest: it watches fewer collections as it goes on.
    WARM_UP_REQUESTS = 20_000

    def initialize(directory:, rounds:, warm_up:, profilers:, yjit: true)
      @directory = directory
      @rounds = rounds
      @warm_up = warm_up
      @profilers = profilers
      @yjit = yjit
    end

    # Throughput, and CPU time a request.
    def columns
      rounds = (1..@rounds).each_slice(ROUNDS_PER_SERVER).flat_map { |slice| measure(slice.size) }
      ["%.0f a second", "%.3f ms"].map.with_index do |unit, figure|
        figures = rounds.map { |round| round.transform_values { _1.fetch(figure) } }
        ratios = @profilers.to_h do |name|
          [name, format("%.3f", Usage.median(figures.map { _1.fetch(name) / _1.fetch(BASELINE) }))]
        end
        { BASELINE => format(unit, Usage.median(figures.map { _1.fetch(BASELINE) })), **ratios }
      end
    end

    private

    def measure(count)
      shops = [BASELINE, *@profilers].to_h { [_1, Shop.new(Dir.mktmpdir("shop", @directory))] }
      begin
        shops.each { |profiler, shop| warm_up(shop, profiler) }
        Array.new(count) { shops.to_a.shuffle.to_h.transform_values { burst(_1) } }
      ensure
        shops.each_value(&:kill)
      end
    end

    # The baseline has no Slotlight at all, so the others pay for the middleware too.
    def warm_up(shop, profiler)
      shop.edit("Gemfile") { _1.sub(/^gem "slotlight".*/, "") } if profiler.start_with?(BASELINE, Trial::EMPTY_HOOK)
      shop.edit("config/application.rb") { _1.sub(/^ *config\.load_defaults.*\n/, "\\0config.yjit = #{@yjit}\n") }
      shop.start(*Trial.launcher(profiler, shop.file("tmp/web-$PID.slot")))
      served = 0
      served += shop.wrk(PAGE, 1).first while served < @warm_up
    end

    def burst(shop)
      before = cpu_seconds(shop)
      requests, rate = shop.wrk(PAGE, BURST_SECONDS)
      [rate, (cpu_seconds(shop) - before) * 1000 / requests]
    end

    def cpu_seconds(shop)
      ticks = [shop.master, *shop.workers].sum do |pid|
        File.read("/proc/#{pid}/stat").rpartition(")").last.split.values_at(11, 12).sum(&:to_i)
      end
      ticks.fdiv(Etc.sysconf(Etc::SC_CLK_TCK))
    end
  end
end
