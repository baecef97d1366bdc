# frozen_string_literal: true

require "fileutils"
require "json"
require "rbconfig"

module Bench
  # Runs one workload in fresh processes, with or without a profiler, and measures the whole command.
  class Trial
    # As the first line of the script starts it.
    SLOTLIGHT = [RbConfig.ruby, "--disable-gems", File.expand_path("../exe/slotlight", __dir__.to_s)].freeze
    BASELINE = "unprofiled"
    EMPTY_HOOK = "an empty hook"
    # Where bin/bench builds the empty hooks.
    HOOKS = File.expand_path("../build/bench", __dir__.to_s)
    MODES = %w[exact sampled off].freeze
    LIGHT = "light --time=cpu --hz=100"
    IDLE = "loaded but idle"
    LIBRARY = File.expand_path("../lib/slotlight", __dir__.to_s)
    HEAPTRACK = "heaptrack"
    FRAMES_PER_GC = 3
    OBJECT_PEERS = %w[stackprof vernier memory_profiler].freeze
    TIME_PEERS = %w[stackprof_time vernier_time].freeze
    PEERS = (OBJECT_PEERS + TIME_PEERS).freeze

    def self.children_cpu_seconds
      before = Process.times
      yield
      after = Process.times
      after.cutime + after.cstime - before.cutime - before.cstime
    end

    # Starts each command that the block makes, all at once and on one core, so that whatever slows the machine
    # slows them alike. Returns the profiler's CPU time over the baseline's.
    def self.ratio_side_by_side(profiler, baseline = BASELINE)
      pids = [baseline, profiler].shuffle.to_h do |name|
        [name, spawn("taskset", "--cpu-list", "0", *yield(name), out: File::NULL)]
      end
      seconds = pids.transform_values do |pid|
        children_cpu_seconds { Process.wait2(pid)&.last&.success? or abort "a run failed" }
      end
      seconds.fetch(profiler) / seconds.fetch(baseline)
    end

    # The start of a command for a profiler such as "off --time=cpu". It is empty for a peer or the baseline.
    def self.launcher(profiler, output)
      return [*SLOTLIGHT, "run", "--probes"] if profiler == "probes"
      return ["env", "RUBYOPT=-r#{HOOKS}/empty_hook.so"] if profiler == EMPTY_HOOK
      return ["sh", "-c", 'exec heaptrack -o "$0" "$@" 2>/dev/null', output] if profiler == HEAPTRACK

      mode, *flags = profiler.split
      [*MODES, "light"].include?(mode.to_s) ? [*SLOTLIGHT, "run", "-q", "--alloc=#{mode}", *flags, "-o", output] : []
    end

    # Yields the words to put before a runtime. Virtual machines often have no hardware counter, so Valgrind counts.
    def self.count_instructions(directory)
      counts = File.join(directory, "instructions")
      yield %W[valgrind --tool=cachegrind --cache-sim=no --log-file=/dev/null --cachegrind-out-file=#{counts}]
      File.read(counts)[/^summary: (\d+)/, 1].to_i
    end

    def initialize(workload, directory:, peers:, ruby_flags:, scale: 1)
      @workload = File.expand_path("workloads/#{workload}.rb", __dir__.to_s)
      @output = File.join(directory, "#{workload}.slot")
      @memory = File.join(directory, "memory")
      @peers = peers
      @scale = scale
      @ruby = [RbConfig.ruby, *ruby_flags]
    end

    def cpu_seconds(profiler) = Trial.children_cpu_seconds { run(profiler, [], @scale) }

    def ratio_side_by_side(profiler, baseline = BASELINE)
      FileUtils.rm_f(Dir.glob("#{@output.delete_suffix(".slot")}*.slot"))
      Trial.ratio_side_by_side(profiler, baseline) { ["env", *variables(_1, @scale), *command(_1), @workload] }
    end

    def instructions(profiler)
      Trial.count_instructions(File.dirname(@output)) do |counter|
        system(*Trial.launcher(profiler, @output), *counter, *@ruby, @workload, exception: true)
      end
    end

    def peak_bytes(profiler, scale)
      run(profiler, ["time", "--format=%M", "--output=#{@memory}"], scale)
      File.read(@memory).to_i * 1024
    end

    def output_bytes = File.size(@output)

    # These read the last recording.
    def total(view) = JSON.parse(report("--view", view, "--top", "1", "--json")).dig("total", "objects")

    def native_bytes = JSON.parse(report("--view", "native", "--json"))["total"].values_at("bytes", "bytes_error")

    # Recorded with the heap map: the slots in all frames, and Slotlight's own time in the pauses.
    def heap_map_work
      gc = JSON.parse(report("--view", "gc", "--json", "--timeline"))
      slots = gc["timeline"].sum { |entry| FRAMES_PER_GC * entry.dig("statistics", "heap_available_slots") }
      [slots, gc.dig("pauses", "own_ns")]
    end

    def pause_ms_and_rubys
      gc = JSON.parse(report("--view", "gc", "--json", "--timeline"))
      first, last = gc["timeline"].values_at(0, -1)
      [gc.dig("pauses", "total_ns") / 1e6,
       last.dig("statistics", "time") - first.dig("statistics", "time") + first.dig("changes", "time").to_i]
    end

    def summary_seconds
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      report
      Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
    end

    private

    def report(*options) = IO.popen([*SLOTLIGHT, "report", @output, *options]).then { read_all(_1) }

    def read_all(pipe) = pipe.read.tap { pipe.close }

    def run(profiler, wrapper, scale)
      # With the last file gone, a run that records nothing fails the benchmark.
      FileUtils.rm_f(@output)
      system("env", *variables(profiler, scale), *wrapper, *command(profiler), @workload, exception: true)
    end

    def variables(profiler, scale)
      always = ["SCALE=#{scale}", "BENCH_OUTPUT=#{@output}"]
      PEERS.include?(profiler) ? [*always, "GEM_HOME=#{@peers}"] : always
    end

    def command(profiler)
      return [*@ruby, "-r#{LIBRARY}"] if profiler == IDLE
      return [*@ruby, "-r#{File.expand_path("peers/#{profiler}", __dir__.to_s)}"] if PEERS.include?(profiler)

      [*Trial.launcher(profiler, @output), *@ruby]
    end
  end
end
