# frozen_string_literal: true

# Applies each piece of advice that the summary gives, and prints the real gain beside the predicted one. It fails
# unless they are within a factor of two. Run it through `bin/bench advice`.
require "optparse"
require_relative "../../bench/shop"
require_relative "advice_trial"
require_relative "trial"

module Diagnoses
  # A program of bench/workloads. Rails's runs in a copy of examples/rails.
  class Workload < Program
    def initialize(name, scratch)
      super(name, File.join(ROOT, "bench/workloads/#{name}.rb"), Answer.new({ "finds" => "nothing" }, []))
      @scratch = scratch
    end

    private

    def shop = @shop ||= (Bench::Shop.new(Dir.mktmpdir("shop", @scratch)).tap(&:bundle) if name == "rails")

    def environment = shop ? { **super, **shop.env, "RAILS_ENV" => "production" } : super

    def run(*command, folder:) = super(*command, folder:, chdir: shop&.root || folder)
  end
end

options = { rounds: 5, mode: "exact" }
patterns = OptionParser.new("Usage: bin/bench advice [PATTERN...]") do |parser|
  parser.on("--rounds N", Integer, "runs with and without each piece of advice (5)")
  parser.on("--mode MODE", "how to record (exact)")
end.parse(ARGV, into: options)

$stdout.sync = true
puts "| Program | Advice | Predicted gain | Real gain | Predicted price | Change of peak memory |", "#{"|---" * 6}|"
Dir.mktmpdir("slotlight-advice") do |scratch|
  programs = Diagnoses::Program.all + %w[request rdoc rails].map { Diagnoses::Workload.new(_1, scratch) }
  programs.select! { |program| patterns.any? { program.name.match?(_1) } } if patterns.any?
  trials = programs.to_h do |program|
    findings = Diagnoses::Trial.new(program, Diagnoses::Mode.new(options[:mode]), scratch).tap(&:record).findings
    tried = findings.filter_map { _1["advice"] }.map { Diagnoses::AdviceTrial.new(program, _1, options[:rounds]) }
    [program.name, tried.each { puts "| #{_1.cells.join(" | ")} |" }]
  end
  puts "", "No advice: #{trials.select { |_, tried| tried.empty? }.keys.join(", ")}"
  missed = trials.reject { |_, tried| tried.all?(&:holds?) }.keys
  abort "The gain is not within a factor of two for #{missed.join(", ")}" if missed.any?
end
