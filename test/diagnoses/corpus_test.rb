# frozen_string_literal: true

require_relative "exact_cases"

# The summary of an exact recording gives each program's known answer.
class CorpusTest < Minitest::Test
  extend Diagnoses::ExactCases

  parallelize_me!
  test_each Diagnoses::Program.all
end
