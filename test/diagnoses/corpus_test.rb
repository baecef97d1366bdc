# frozen_string_literal: true

require "minitest/autorun"
require "tmpdir"
require_relative "trial"

# The summary of an exact recording gives each program's known answer.
class CorpusTest < Minitest::Test
  parallelize_me!

  Diagnoses::Program.all.each do |program|
    define_method("test_#{program.name.tr("/", "_")}_gets_its_known_answer") do
      Dir.mktmpdir("slotlight-test") do |folder|
        trial = Diagnoses::Trial.new(program, Diagnoses::Mode.new("exact"), folder)
        trial.record

        assert_predicate trial, :right?, trial.to_s
      end
    end
  end
end
