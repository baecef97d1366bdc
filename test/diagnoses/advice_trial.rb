# frozen_string_literal: true

require "tmpdir"
require_relative "../../bench/usage"

module Diagnoses
  # One piece of the summary's advice, tried on the program that got it. Both runs are without Slotlight.
  class AdviceTrial
    Run = Struct.new(:cpu_ns, :peak_bytes, :end_bytes)

    def initialize(program, advice, rounds)
      @program = program
      @advice = advice
      @pairs = Array.new(rounds) { [run({}), run(environment)] }
    end

    def predicted = @advice["gain_bytes"] || @advice.fetch("gain_ns")

    def gain = fall_of(@advice["gain_bytes"] ? :end_bytes : :cpu_ns)

    def holds? = gain.between?(predicted / 2.0, predicted * 2)

    def cells
      [@program.name, "`#{@advice["paste"]}`", amount(predicted), amount(gain),
       @advice["price"][/[\d.]+ [kMG]B/], format("%+.0f MB", -fall_of(:peak_bytes) / 1e6)]
    end

    private

    def amount(value) = @advice["gain_bytes"] ? Bench::Usage.megabytes(value) : format("%.0f ms", value / 1e6)

    def fall_of(figure) = Bench::Usage.median(@pairs.map { |before, after| before[figure] - after[figure] })

    def environment
      paste = @advice.fetch("paste")
      paste.match?(/\A[A-Z_0-9]+=/) ? paste.split.to_h { _1.split("=", 2) } : { "ADVISED_CODE" => paste }
    end

    def run(env)
      Dir.mktmpdir("slotlight-advice") do |folder|
        env = env.merge("ADVISED_NOTES" => "#{folder}/notes", "RUBYOPT" => "-r#{__dir__}/advised.rb")
        @program.run_unprofiled(["env", *env.map { _1.join("=") }, "time", "-f", "%U %S %M", "-o", "#{folder}/usage"],
                                folder)
        user, system, kilobytes = File.read("#{folder}/usage").split.map(&:to_f)
        Run.new((user + system) * 1e9, kilobytes * 1024, end_bytes("#{folder}/notes"))
      end
    end

    # Of the biggest worker, if there is one.
    def end_bytes(file)
      notes = File.exist?(file) ? File.readlines(file).map(&:split).group_by(&:first) : {}
      (notes["worker"] || notes["main"])&.map { _1.last.to_i }&.max
    end
  end
end
