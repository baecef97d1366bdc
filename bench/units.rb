# frozen_string_literal: true

# What labelling a request costs, and how --view requires compares with resident sizes. `bin/bench units` runs it,
# with the folders of derailed_benchmarks' code as its arguments.
require "json"
require "rbconfig"
require "tmpdir"

module Bench
  # Each figure is from fresh processes.
  class Units
    SLOTLIGHT = File.expand_path("../exe/slotlight", __dir__ || ".")
    GEMS = %w[mail nokogiri sqlite3 thor redis-client].freeze
    ROUNDS = 3
    LABELLING = <<~RUBY
      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
      def pause(ns) = now.then { |start| nil while now - start < ns }
      # The time before and after the block, and so without the request's own.
      def around(ns)
        Array.new(10_000) do
          pause(ns)
          start = now
          inside = 0
          yield -> { inside = now; pause(ns); inside = now - inside }
          now - start - inside
        end.sort[5000]
      end
      ns = Integer(ARGV[0])
      p (around(ns) { |work| Slotlight.label(endpoint: "users#show") { work.() } } - around(ns) { _1.() }) / 1000.0
    RUBY
    RESIDENT = <<~'RUBY'
      size = -> { GC.start || File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i * 1024 }
      before = size.()
      require ARGV[0]
      p size.() - before
    RUBY

    def initialize(folder)
      @folder = folder
    end

    def print_labels
      puts "| µs to label a request | One after another | Of 30 µs, and as far apart |", "|---|---|---|"
      { "No recording" => %w[--idle], "Light" => %w[--alloc light], "Exact" => %w[--alloc exact] }.each do |name, flags|
        puts format("| %s | %.2f | %.2f |", name, *%w[0 30000].map do |ns|
          median do
            Float(record(flags, "-e", LABELLING, ns))
          end
        end)
      end
    end

    def print_gems
      puts "", "| MB | Live and native bytes | Resident, alone | derailed |", "|---|---|---|---|"
      GEMS.each do |name|
        resident = median { Float(run(RbConfig.ruby, "-e", RESIDENT, name)) }
        puts format("| %s | %.1f | %.1f | %.1f |", name, median { reported(name) } / 1e6, resident / 1e6,
                    median { derailed(name) } / 1e6)
      end
    end

    private

    def median(&) = (1..ROUNDS).map(&).sort.fetch(ROUNDS / 2)

    def run(program, *arguments)
      out = File.join(@folder, "out.txt")
      err = File.join(@folder, "err.txt")
      system(program, *arguments, chdir: @folder, out:, err:) or abort("#{program} failed:\n#{File.read(err)}")
      File.read(out)
    end

    def record(flags, *arguments)
      run(SLOTLIGHT, "run", "-q", "-o", "out.slot", *flags, "--", RbConfig.ruby, *arguments)
    end

    def reported(name)
      record([], "-e", "require #{name.dump}")
      total = JSON.parse(run(SLOTLIGHT, "report", "out.slot", "--view=requires", "--json"))["total"]
      Float(total["bytes"] + total["native_bytes"])
    end

    # This is what `derailed bundle:mem` loads, and it prints its tree at the end.
    def derailed(name)
      said = run(RbConfig.ruby, *ARGV.map { "-I#{_1}" }, "-rderailed_benchmarks/core_ext/kernel_require", "-e",
                 "require #{name.dump}; TOP_REQUIRE.print_sorted_children")
      Float(said[/^ +#{name}: (\S+) MiB/, 1]) * (2**20)
    end
  end
end

Dir.mktmpdir("slotlight-bench") do |folder|
  Bench::Units.new(folder).tap(&:print_labels).print_gems
end
