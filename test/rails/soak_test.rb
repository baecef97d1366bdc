# frozen_string_literal: true

require_relative "rails_helper"

class SoakTest < RailsTest
  def test_under_load_memory_is_flat_and_the_files_stay_under_the_cap
    assert_match(/none failed; memory is flat/, succeed(RUBY, File.join(__dir__, "soak.rb"), "36").out)
  end

  private

  # The warm-up is by requests, which take minutes on a busy machine.
  def patience = 3 * super
end
