# frozen_string_literal: true

require_relative "test_helper"

# A frame carries the id of its callers' stack. These are the ways in which that could go stale.
class MarksTest < SlotlightTest
  JITS.each do |jit|
    define_method(:"test_every_capture_equals_rubys_own_however_frames_wind#{"_under_yjit" if jit.any?}") do
      result = succeed(*run_command("--stacks=checked"), RUBY, *jit, "#{PROGRAMS}/winding.rb")

      assert_equal ["ok\n", ""], [result.out, result.err]
      assert_equal "checked", report.dig("processes", 0, "stacks")
      assert_equal 300 * 28, objects_of("Item")
    end
  end

  def test_a_later_recording_ignores_the_marks_of_an_earlier_one
    run_with_api(<<~RUBY)
      class Item; end
      def make = 500.times { Item.new }
      def noise(depth) = depth.zero? ? Item.new : noise(depth - 1)
      def restart(name)
        Slotlight.stop
        Slotlight.start(output: name)
        Thread.new { 200.times { noise(_1) } }.join if name == "out.slot"
        make
      end
      def outer = %w[first.slot out.slot].each { restart(_1) }
      outer
    RUBY

    assert_match(/\A<main>;Object#outer;.*Object#restart;Object#make;/, tally(by: :stack, class: "Item").key(500))
  end

  def test_a_forked_child_ignores_its_parents_marks
    record(<<~RUBY)
      class Item; end
      def noise(depth) = depth.zero? ? Object.new : noise(depth - 1)
      def make = 500.times { Item.new }
      def split = [noise(3), (child = fork) ? Process.wait(child) : [Thread.new { 200.times { noise(_1) } }.join, make]]
      def outer = split
      outer
    RUBY

    assert_match(/\A<main>;Object#outer;Object#split;Object#make;/,
                 tally(*recordings - ["out.slot"], by: :stack, class: "Item").key(500))
  end
end
