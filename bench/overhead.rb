# frozen_string_literal: true

require "optparse"
require "tmpdir"
require_relative "heap_trial"
require_relative "mono_trial"
require_relative "native_table"
require_relative "objects_table"
require_relative "page_trial"
require_relative "rails_trial"
require_relative "scale_trial"
require_relative "trial"
require_relative "usage"

module Bench
  # Prints the tables of docs/performance.md. Run it through bin/bench.
  class Overhead
    PARTS = %w[objects native files footprint scale gc time probes heap page light rails].freeze
    WORKLOADS = %w[request rdoc churn].freeze
    TIME_WORKLOADS = %w[request rdoc idle_threads].freeze
    TIME_PROFILERS = ["off --time=cpu", "off --time=wall", *Trial::TIME_PEERS].freeze
    MONO_PROFILERS = ["off --time=cpu", "off --time=wall"].freeze
    ALWAYS_ON = ["#{Trial::BASELINE} again", Trial::IDLE, Trial::LIGHT].freeze
    BASELINE = Trial::BASELINE

    def initialize(arguments, directory)
      @directory = directory
      @rounds = 15
      @peer_rounds = 1
      @peers = ""
      @ruby_flags = []
      @sources = nil
      @warm_up = RailsTrial::WARM_UP_REQUESTS
      @parts = parser.parse(arguments).then { _1.empty? ? PARTS : _1 }
      abort "the parts are #{PARTS.join(", ")}" unless (@parts - PARTS).empty?
    end

    def run
      puts RUBY_DESCRIPTION
      @parts.each { send("print_#{_1}") }
    end

    private

    def print_objects
      table = ObjectsTable.new(directory: @directory, peers: @peers, rounds: @rounds, peer_rounds: @peer_rounds)
      columns = table.columns(sources: @sources, warm_up: @warm_up)
      print_columns("CPU time over unprofiled", ObjectsTable::TITLES, columns)
    end

    def print_native
      table = NativeTable.new(directory: @directory, rounds: @rounds, peer_rounds: @peer_rounds)
      print_columns("CPU time", NativeTable::WORKLOADS, table.columns)
      print_columns("Native memory at the end", %w[lost_json], [table.totals])
    end

    def print_files
      print_table("File", WORKLOADS) do |trial|
        (Trial::MODES.take(2) + Trial::OBJECT_PEERS.take(@peer_rounds.positive? ? 2 : 0)).to_h do |profiler|
          trial.cpu_seconds(profiler)
          [profiler, Usage.megabytes(trial.output_bytes)]
        end
      end
    end

    def print_scale
      columns = [{ runs: 1, scale: 1 }, { runs: 1, scale: 10 }, { runs: 100, scale: 1 }].map do |size|
        ScaleTrial.new(directory: @directory, runs: size.fetch(:runs), scale: size.fetch(:scale),
                       rounds: [@rounds, 3].min).column
      end
      print_columns("Wall time, and peak memory", ["One run", "10x the length", "100 runs"], columns)
    end

    def print_gc = print_table("The GC alone", WORKLOADS) { gc_column(_1) }

    def print_time
      columns = TIME_WORKLOADS.map { cpu_column(new_trial(_1), TIME_PROFILERS) }
      mono = cpu_column(MonoTrial.new(directory: @directory, sources: @sources), MONO_PROFILERS)
      print_columns("CPU time over unprofiled", [*TIME_WORKLOADS, "Mono, mcs"], [*columns, mono])
    end

    def print_probes
      trials = [new_trial("churn"), MonoTrial.new(directory: @directory, sources: @sources)]
      columns = trials.map { { "probes" => format("%.3f", _1.instructions("probes").fdiv(_1.instructions(BASELINE))) } }
      print_columns("Instructions over unprofiled", %w[churn mcs], columns)
    end

    def print_heap
      columns = { 1 => [@rounds, 5].min, 10 => 1 }.map do |scale, rounds|
        HeapTrial.new(directory: @directory, peers: @peers, scale:, rounds:).column(with_peers: scale == 1)
      end
      print_columns("Wall time, and peak memory", ["2 million objects", "20 million"], columns)
    end

    def print_page
      columns = [PageTrial::USUAL_STACKS, PageTrial::USUAL_STACKS * 10].map do |stacks|
        PageTrial.new(directory: @directory, stacks:, rounds: [@rounds, 5].min).column
      end
      print_columns("The page", ["100,000 stacks", "A million"], columns)
    end

    def print_light
      trial = new_trial("request", 10)
      column = ALWAYS_ON.to_h do |name|
        ratios = Array.new(@rounds) { trial.ratio_side_by_side(name) }.sort
        [name, format("%.3f (%.3f to %.3f)", ratios[ratios.size / 2], ratios.first, ratios.last)]
      end
      print_columns("CPU time over unprofiled: median (range)", ["request, at 10x the length"], [column])
    end

    def print_rails
      columns = RailsTrial.new(directory: @directory, rounds: @rounds, warm_up: @warm_up, profilers: ALWAYS_ON).columns
      print_columns("Rails, over unprofiled: medians of the rounds", ["throughput", "CPU time a request"], columns)
    end

    def new_trial(workload, scale = 1)
      Trial.new(workload, directory: @directory, peers: @peers, ruby_flags: @ruby_flags, scale:)
    end

    def parser
      OptionParser.new("Usage: bin/bench [options] [#{PARTS.join("] [")}]") do |options|
        options.on("--rounds N", Integer, "runs of each mode (15)") { |count| @rounds = count }
        options.on("--peer-rounds N", Integer, "runs of each slow peer (1)") { |count| @peer_rounds = count }
        options.on("--peers DIR", "the gem folder of the peers") { |directory| @peers = directory }
        options.on("--sources FILE", "a response file of what mcs is to compile") { |file| @sources = file }
        options.on("--warm-up N", Integer, "requests before Rails is measured (20000)") { |count| @warm_up = count }
        options.on("--yjit", "run the workloads with YJIT") { @ruby_flags << "--yjit" }
      end
    end

    # A machine's speed drifts, so each round runs everything once, in a new order. Samplers are not run side by
    # side, where each second of CPU time would pay for two seconds of ticks.
    def cpu_column(trial, profilers)
      compared = ["#{BASELINE} again", *profilers]
      rounds = Array.new(@rounds) { [BASELINE, *compared].shuffle.to_h { [_1, trial.cpu_seconds(_1)] } }
      medians = [BASELINE, *compared].to_h { |name| [name, Usage.median(rounds.map { _1.fetch(name) })] }
      compared.to_h { [_1, format("%.2f", medians.fetch(_1) / medians.fetch(BASELINE))] }
    end

    def print_footprint
      [1, 10].each { |scale| print_table("Exact, at #{scale}x the length", WORKLOADS) { footprint_column(_1, scale) } }
    end

    def footprint_column(trial, scale)
      extra = -trial.peak_bytes(BASELINE, scale) + trial.peak_bytes("exact", scale)
      objects = trial.total("allocations")
      { "objects" => objects.to_s,
        "live objects at the peak" => trial.total("peak").to_s,
        "extra peak memory" => Usage.megabytes(extra),
        "file, bytes an object" => format("%.3f", trial.output_bytes.fdiv(objects)),
        "summary" => format("%.2f s", trial.summary_seconds) }
    end

    def gc_column(trial)
      trial.cpu_seconds("off")
      paused, by_ruby = trial.pause_ms_and_rubys
      timeline_bytes = trial.output_bytes
      trial.cpu_seconds("off --heap-map --heap-map-budget=10000")
      slots, own_ns = trial.heap_map_work
      { "pauses over GC.stat(:time)" => format("%.2f", paused / by_ruby),
        "heap frame, ns a slot" => format("%.1f", own_ns.fdiv(slots)),
        "heap frame, bytes a slot" => format("%.2f", (trial.output_bytes - timeline_bytes).fdiv(slots)) }
    end

    def print_table(title, workloads)
      columns = workloads.map { yield new_trial(_1) }
      print_columns(title, workloads, columns)
    end

    def print_columns(title, workloads, columns)
      puts "", "| #{title} | #{workloads.join(" | ")} |", "#{"|---" * (workloads.size + 1)}|"
      columns.flat_map(&:keys).uniq.each { |row| puts "| #{row} | #{columns.map { _1[row] }.join(" | ")} |" }
    end
  end
end

$stdout.sync = true
Dir.mktmpdir("slotlight-bench") { |directory| Bench::Overhead.new(ARGV, directory).run }
