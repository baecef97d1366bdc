# frozen_string_literal: true

require_relative "application"
require_relative "exact_cases"

# The summary is right about a new Rails application and released gems.
# It needs Ruby 3.4, and what $DIAGNOSIS_GEMS and $DIAGNOSIS_RUBIES name.
class ApplicationsTest < Minitest::Test
  extend Diagnoses::ExactCases

  parallelize_me!
  test_each Diagnoses::Application.all
  test_each Diagnoses::Application.all.select { _1.answer["snapshot line"] }, "snapshot"
  test_each Diagnoses::Application.all.select { _1.name == "rails/inventory" }, "light"

  # With no scan for pointers at the end, and no exact objects to go by.
  UNPROVED = %w[native/json-2.9.1 native/default_internal-3.1].freeze
  test_each Diagnoses::Application.all.select { UNPROVED.include?(_1.name) }, "light+killed+rotated"
end
