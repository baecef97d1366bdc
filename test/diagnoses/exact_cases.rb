# frozen_string_literal: true

require "minitest/autorun"
require "tmpdir"
require_relative "trial"

module Diagnoses
  # Gives a test class one test for each program.
  module ExactCases
    def test_each(programs, mode = "exact")
      programs.each do |program|
        define_method("test_#{program.name.gsub(/\W/, "_")}_gets_its_known_answer_in_#{mode}_mode") do
          Dir.mktmpdir("slotlight-test") do |folder|
            trial = Trial.new(program, Mode.new(mode), folder).tap(&:record)

            assert program.answer.at_least.met_by?(trial.findings, trial.mode), trial.to_s
          end
        end
      end
    end
  end
end
