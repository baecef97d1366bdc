# frozen_string_literal: true

require_relative "trial"
require_relative "usage"

module Bench
  # Takes a snapshot and a dump of one big heap, and has each tool say what holds its sessions.
  class HeapTrial
    WORKLOAD = File.expand_path("workloads/leak.rb", __dir__.to_s)
    SHEAP = <<~RUBY
      heap = Sheap::Heap.new(ARGV[0])
      heap.find_path(heap.class_named("Session").first.instances.first) or abort "no path"
    RUBY

    def initialize(directory:, peers:, scale:, rounds:)
      @snapshot = File.join(directory, "leak.slot")
      @dump = File.join(directory, "leak.json")
      @env = { "GEM_HOME" => peers, "SCALE" => scale.to_s }
      @rounds = rounds
    end

    def column(with_peers:)
      off = pauses("off", [@dump])
      { "a full GC" => off[0], "snapshot, with its GC" => off[1], "dump_all" => off[2],
        "snapshot in an exact recording" => pauses("exact", [])[1],
        "that recording" => Usage.megabytes(File.size(@snapshot)), "the dump" => Usage.megabytes(File.size(@dump)),
        "heap --why, snapshot" => cost(why(@snapshot), @rounds), "heap --why, dump" => cost(why(@dump), @rounds),
        "heapy read" => with_peers ? cost(peer("heapy", "Heapy::Analyzer.new(ARGV[0]).analyze"), 1) : "-",
        "sheap, one path" => with_peers ? cost(peer("sheap", SHEAP), 1) : "-" }
    end

    private

    def pauses(mode, arguments)
      runs = Array.new(@rounds) do
        command = [*Trial.launcher(mode, @snapshot), RbConfig.ruby, WORKLOAD, *arguments]
        IO.popen(@env, command).then { |pipe| pipe.readlines.tap { pipe.close } }.map(&:to_f)
      end
      runs.transpose.map { format("%.2f s", Usage.median(_1)) }
    end

    def why(file) = [*Trial::SLOTLIGHT, "heap", file, "--why", "Session"]

    def peer(name, script) = [RbConfig.ruby, "-r#{name}", "-e", script, @dump]

    def cost(command, rounds) = Usage.of(command, rounds, env: @env)
  end
end
