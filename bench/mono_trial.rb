# frozen_string_literal: true

require "fileutils"
require_relative "trial"

module Bench
  # Runs Mono's C# compiler in fresh processes, with or without a profiler.
  class MonoTrial
    COMPILER = "/usr/lib/mono/4.5/mcs.exe"
    LOG_PROFILER = "log:alloc"
    # Debian ships only two C# libraries as source. Each copy gets a namespace of its own.
    LIBRARIES = "/usr/lib/mono-source-libs/{Options,getline}.cs"
    COPIES = 45

    # `sources` is a response file for mcs, or nil.
    def initialize(directory:, sources:)
      @directory = directory
      @output = File.join(directory, "mcs.slot")
      @sources = sources ? ["@#{sources}"] : copy_libraries
    end

    def cpu_seconds(profiler)
      FileUtils.rm_f(@output)
      Trial.children_cpu_seconds { compile(command(profiler)) }
    end

    def ratio_side_by_side(profiler)
      FileUtils.rm_f(@output)
      Trial.ratio_side_by_side(profiler) { [*command(_1), *arguments("#{@directory}/#{_1}.dll")] }
    end

    def instructions(profiler)
      Trial.count_instructions(@directory) { compile([*Trial.launcher(profiler, @output), *_1, "mono"]) }
    end

    def output_bytes = File.size(@output)

    private

    def compile(mono) = system(*mono, *arguments("#{@directory}/compiled.dll"), out: File::NULL, exception: true)

    def arguments(library) = [COMPILER, "-t:library", "-unsafe", "-warn:0", "-out:#{library}", *@sources]

    def copy_libraries
      Dir.glob(LIBRARIES).product([*1..COPIES]).map do |library, copy|
        File.join(@directory, "#{copy}-#{File.basename(library)}").tap do |path|
          File.write(path, File.binread(library).gsub(/^namespace Mono\./, "namespace Copy#{copy}."))
        end
      end
    end

    def command(profiler)
      return ["mono", "--profile=#{LOG_PROFILER},output=#{@output}"] if profiler == LOG_PROFILER
      return ["env", "LD_LIBRARY_PATH=#{Trial::HOOKS}", "mono", "--profile=empty"] if profiler == Trial::EMPTY_HOOK

      [*Trial.launcher(profiler, @output), "mono"]
    end
  end
end
