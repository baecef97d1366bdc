# frozen_string_literal: true

require_relative "test_helper"

# Bounds are five standard errors wide, so a right sampler fails one run in a million.
class SamplingTest < SlotlightTest
  def test_two_alternating_sites_come_out_even_and_with_their_error
    record("class Item; end\n$kept = []\n500_000.times do\n  Item.new\n  $kept << Item.new\nend", "--alloc=sampled")
    allocations = report(view: :allocations, class: "Item")
    standard_error = Math.sqrt(500_000 * 99)

    assert allocations["estimated"]
    assert_equal %w[main.rb:4 main.rb:5], allocations["rows"].map { |row| row["name"] }.sort
    allocations["rows"].each do |row|
      assert_in_delta 500_000, row["objects"], 5 * standard_error
      assert_in_epsilon 1.96 * standard_error, row["objects_error"], 0.05
    end
    assert_in_delta 500_000, objects_of("Item", view: :live), 5 * standard_error
    assert_match(/estimates.*\+-\d+%/m, slotlight("report", "out.slot").out)
  end

  def test_forked_workers_draw_their_own_samples
    record("class Item; end\n4.times { Process.wait(fork { 200_000.times { Item.new } }) }", "--alloc=sampled",
           "--interval=10")

    assert_operator (recordings - ["out.slot"]).map { |file| objects_of("Item", file) }.uniq.size, :>, 1
  end

  def test_exact_recordings_are_not_marked_as_estimates
    record("")

    refute report["estimated"]
    refute_includes report["total"], "objects_error"
  end
end
