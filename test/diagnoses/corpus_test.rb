# frozen_string_literal: true

require_relative "exact_cases"

# The summary of an exact recording gives each program's known answer.
class CorpusTest < Minitest::Test
  extend Diagnoses::ExactCases

  parallelize_me!
  test_each Diagnoses::Program.all

  # Sampled blocks show these, whatever the objects do.
  OF_BLOCKS = %w[inherited_container few_big_objects rebuilt_string cleared_buffer native_scratch].freeze
  %w[sampled light+killed].each { |mode| test_each Diagnoses::Program.all.select { OF_BLOCKS.include?(_1.name) }, mode }
end
