# frozen_string_literal: true

require_relative "application"
require_relative "exact_cases"

# The summary is right about a new Rails application and released gems.
# It needs Ruby 3.4, and the gems that $DIAGNOSIS_GEMS names.
class ApplicationsTest < Minitest::Test
  extend Diagnoses::ExactCases

  parallelize_me!
  test_each Diagnoses::Application.all
  test_each Diagnoses::Application.all.select { _1.answer["snapshot line"] }, "snapshot"
end
