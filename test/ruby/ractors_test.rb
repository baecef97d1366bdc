# frozen_string_literal: true

require_relative "test_helper"

class RactorsTest < SlotlightTest
  CRASH = VERSION < 3.3 ? "before 3.3, Ruby crashes" : "Ruby 3.4 can crash"
  PRELUDE = <<~RUBY
    Warning[:experimental] = false
    class Item; end
    def value_of(ractor) = ractor.respond_to?(:value) ? ractor.value : ractor.take
  RUBY
  PARALLEL = <<~RUBY.freeze
    #{PRELUDE}
    ractors = Array.new(3) { Ractor.new { Array.new(20) { Array.new(5000) { Item.new }.size }.sum } }
    $kept = Array.new(1000) { Item.new }
    puts ractors.sum { |ractor| value_of(ractor) }
  RUBY

  def test_parallel_ractors_are_counted_or_reported_as_missed
    assert_equal "300000\n", record(PARALLEL).out
    if VERSION >= 4
      assert_equal [301_000, 1000], [objects_of("Item"), objects_of("Item", view: :live)]
      assert_equal [1000, 100_000, 100_000, 100_000], tally(by: :thread, class: "Item").values.sort
    elsif RACTORS_END_RECORDING
      assert_warns(/stopped early: #{CRASH} if a Ractor runs/o)
    else
      assert_equal [1000, 1000], [objects_of("Item"), objects_of("Item", view: :live)]
      assert_warns(/missed \d{6} of the objects, because of Ractors/)
    end
  end

  def test_the_heap_map_is_safe_beside_ractors
    assert_equal "300000\n", record(PARALLEL, "--alloc=off", "--heap-map").out
  end

  def test_sampling_notices_a_ractor_that_it_does_not_sample
    assert_equal "300000\n", record(PARALLEL, "--alloc=sampled", "--interval=1000000").out
  end

  def test_recordings_start_and_stop_while_a_ractor_runs
    result = run_with_api(<<~RUBY)
      #{PRELUDE}
      ractor = Ractor.new { 2_000_000.times { Object.new } and Ractor.receive }
      40.times { Slotlight.record(output: "out.slot") { $kept = Array.new(100) { Item.new } } }
      ractor.send(:done)
      puts value_of(ractor)
    RUBY

    assert_equal "done\n", result.out
    if RACTORS_END_RECORDING
      assert_match(/#{CRASH} .* runs unprofiled/o, result.err)
    else
      assert_equal 100, objects_of("Item", view: :live)
    end
  end

  def test_a_machine_stack_overflow_after_a_ractor_does_not_hang
    assert_equal "ok\n",
                 record("#{PRELUDE}\nvalue_of(Ractor.new { 1 })\nload '#{PROGRAMS}/machine_stack_overflow.rb'").out
  end
end
