# frozen_string_literal: true

require_relative "mono_helper"

class MonoProductionTest < MonoTest
  # Three times the stated error is passed by chance once in a hundred million.
  def test_light_mode_counts_every_big_object_and_estimates_the_small_ones
    record_mono("Lives", flags: %w[--alloc=light])
    allocated, live = %i[allocations live].map { |view| report(view:, by: :class)["rows"].to_h { [_1["name"], _1] } }

    assert_equal [50, 0], allocated["Brief[]"].values_at("objects", "objects_error")
    assert_equal 7, live.dig("Kept[]", "objects")
    { allocated["Brief"] => 20_000_000, live["Leaked"] => 100_000 }.each do |row, truth|
      assert_in_delta truth, row["objects"], 3 * row["objects_error"]
      assert_operator row["objects_error"], :<, truth / 4
    end
  end

  def test_pieces_of_a_many_threaded_program_merge_into_the_whole
    record_mono("Turmoil", flags: %w[--alloc=exact --time=wall --rotate-size=10kB --snapshot])

    assert_operator recordings.size, :>, 1
    assert_equal [240_000, 240_000], [objects_of("Node", *recordings), recordings.sum { objects_of("Node", _1) }]
    assert_equal objects_of("Node", *recordings, view: :live), objects_of("Node", "out.slot", view: :live)
    assert_empty recordings.flat_map { report(_1)["warnings"] }.grep(/damaged|incomplete/)
  end
end
