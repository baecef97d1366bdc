# frozen_string_literal: true

require "rbconfig"
require_relative "answer"
require_relative "mode"

module Diagnoses
  ROOT = File.expand_path("../..", __dir__)
  SLOTLIGHT = [RbConfig.ruby, "--disable-gems", File.join(ROOT, "exe/slotlight")].freeze

  # A Ruby or C# file with a known answer, which can be recorded.
  class Program
    FOLDER = File.join(__dir__, "programs")
    PATIENCE = 600

    def self.all = Dir.glob("**/*.{rb,cs}", base: FOLDER).map { new(_1.sub(/\.\w+\z/, ""), File.join(FOLDER, _1)) }

    attr_reader :name, :answer

    def initialize(name, file, answer = Answer.stated_in(file))
      @name = name
      @file = file
      @answer = answer
    end

    def held_out? = name.start_with?("held_out/")

    # Leaves the recordings in `folder`, which is empty.
    def record(mode, folder)
      status = perform(mode, folder)
      as_planned = mode.killed? ? status.termsig == Signal.list["KILL"] || status.exitstatus == 137 : status.success?
      raise "#{name} ended with #{status}:\n#{File.read("#{folder}/log")}" unless as_planned
    end

    # Runs it without Slotlight, after the words of `prefix`.
    def run_unprofiled(prefix, folder)
      status = run(*prefix, *command(Mode.new("exact"), folder), folder:)
      raise "#{name} ended with #{status}:\n#{File.read("#{folder}/log")}" unless status.success?
    end

    private

    def perform(mode, folder) = run(*launcher(mode, folder), *command(mode, folder), folder:)

    def launcher(mode, folder)
      [*SLOTLIGHT, "run", "-q", "-o", "#{folder}/$PID.slot", *mode.flags, *answer.options, "--"]
    end

    def command(mode, folder)
      return [ENV.fetch("MONO", "mono"), compile(mode, folder)] if @file.end_with?(".cs")

      [*ruby(mode), "-I#{ROOT}/lib", @file, *answer["arguments"]&.split]
    end

    def interpreter = RbConfig.ruby

    def ruby(mode) = [interpreter, *("-r#{__dir__}/killed.rb" if mode.killed?)]

    def compile(mode, folder)
      killer = mode.killed? ? ["-main:Killed", "#{__dir__}/Killed.cs"] : []
      "#{folder}/program.exe".tap { system("mcs", "-debug", "-out:#{_1}", @file, *killer, exception: true) }
    end

    def environment
      ENV.keys.grep(/\A(SLOTLIGHT_|BUNDLE_|RUBY_GC_|MALLOC_ARENA_|RUBYOPT\z|RUBYLIB\z)/).to_h { [_1, nil] }
    end

    # Returns the command's status. A block is given the thread that waits for it.
    def run(*command, folder:, chdir: folder)
      group = spawn(environment, *command, chdir:, pgroup: true, in: File::NULL, %i[out err] => "#{folder}/log")
      waiter = Process.detach(group)
      yield waiter if block_given?
      waiter.join(PATIENCE)&.value or raise "#{name} hangs"
    ensure
      Process.kill(:KILL, -group) if waiter&.alive?
    end
  end
end
