# frozen_string_literal: true

require "optparse"
require "tmpdir"
require_relative "application"
require_relative "trial"

module Diagnoses
  # Prints how often the summary is right about the corpus, and then each miss. Run it through bin/bench diagnosis.
  class Score
    def initialize(arguments, scratch)
      @options = { modes: Mode::USUAL, recordings: scratch, record: true }
      patterns = parser.parse(arguments, into: @options).map { Regexp.new(_1) }
      @programs = Program.all + Application.all
      @programs.select! { Regexp.union(patterns).match?(_1.name) } if patterns.any?
      @programs.reject!(&:held_out?) unless @options[:"held-out"]
    end

    def run
      trials = recorded_trials
      abort "there is nothing to score" if trials.empty?
      puts "| Mode | False alarms | True cause first | Size within its error |", "|---|---|---|---|"
      trials.group_by { _1.mode.name }.each { |mode, of_mode| puts "| #{[mode, *cells(of_mode)].join(" | ")} |" }
      trials.each { show(_1) }
    end

    private

    def show(trial)
      is_right = trial.right? && trial.sized?
      puts "", "#{is_right ? "Right" : "Miss"}: #{trial}" if @options[:verbose] || !is_right
    end

    def parser
      OptionParser.new("Usage: bin/bench diagnosis [options] [PATTERN...]") do |options|
        options.separator "A pattern is a regular expression for the names of programs."
        options.on("--modes LIST", Array, "of #{Mode::FLAGS.keys.join(", ")}, or such as light+killed",
                   "(#{Mode::USUAL.join(",")})")
        options.on("--held-out", "also the programs in held_out/")
        options.on("--recordings DIR", "keep the recordings there, and use those that it has") { File.expand_path(_1) }
        options.on("--[no-]record", "record what is missing (yes)")
        options.on("--verbose", "also show the findings that are right")
      end
    end

    def recorded_trials
      trials = @options[:modes].map { Mode.new(_1) }.product(@programs).map do |mode, program|
        Trial.new(program, mode, @options[:recordings])
      end
      trials.reject(&:recorded?).each(&:record) if @options[:record]
      trials.select(&:recorded?)
    end

    # A sick program whose cause a mode need not see can still raise a false alarm.
    def cells(trials)
      due, others = trials.partition(&:cause_due?)
      sized = due.select(&:size_due?)
      ["#{others.count { !_1.right? }} of #{others.size}", "#{due.count(&:right?)} of #{due.size}",
       "#{sized.count(&:sized?)} of #{sized.size}"]
    end
  end
end

Dir.mktmpdir("slotlight-diagnoses") { Diagnoses::Score.new(ARGV, _1).run }
