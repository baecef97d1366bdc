# frozen_string_literal: true

require "minitest/autorun"
require "tmpdir"
require_relative "trial"

module Diagnoses
  # Gives a test class one test for each program.
  module ExactCases
    # A size is outside its 95% error in one run of twenty, and outside this many times that in one of a million.
    ERRORS = 2.5

    def test_each(programs, mode = "exact")
      programs.each do |program|
        define_method("test_#{program.name.gsub(/\W/, "_")}_gets_its_known_answer_in_#{mode}_mode") do
          Dir.mktmpdir("slotlight-test") do |folder|
            trial = Trial.new(program, Mode.new(mode), folder).tap(&:record)

            assert trial.right?, trial.to_s
            assert trial.sized?(ERRORS), trial.to_s
            assert trial.evidence_agrees?, trial.to_s
          end
        end
      end
    end
  end
end
