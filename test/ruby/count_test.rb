# frozen_string_literal: true

require_relative "test_helper"

class CountTest < SlotlightTest
  def test_an_empty_block_counts_nothing
    assert_equal "[0, 0, 0, 0, 0, []]\n", run_with_api("p Slotlight.count { }.to_a").out
  end

  [false, true].each do |traced|
    define_method(:"test_it_agrees_with_gc_stat#{"_beside_a_tracepoint" if traced}") do
      counted, expected = JSON.parse(run_with_api(<<~RUBY).out)
        require "json"
        TracePoint.new(:call) { }.enable if #{traced}
        KEYS = %i[total_allocated_objects total_freed_objects count].freeze
        $stats = Array.new(6, 0)
        def note(offset) = 3.times { |i| $stats[offset + i] = GC.stat(KEYS[i]) }
        work = proc { note(0); $size.times { String.new }; GC.start; note(3) }
        $size = 1
        work.call
        $size = 1_000_000
        count = Slotlight.count(&work)
        changes = Array.new(3) { |i| $stats[3 + i] - $stats[i] }
        puts JSON.generate([count.to_a.first(5), changes + [changes.last] * 2])
      RUBY

      assert_equal expected, counted
      assert_equal 1_000_000, counted.first
    end
  end

  def test_phases_that_the_block_leaves_unfinished_are_not_counted
    result = run_with_api(<<~RUBY)
      $heap = Array.new(200_000) { [] }
      GC.start
      both = Slotlight.count do
        $begun = Slotlight.count { GC.start(immediate_mark: false, immediate_sweep: false) }
        GC.start
      end
      p $begun.to_a[2, 3], both.to_a[2, 3]
    RUBY

    assert_equal "[1, 0, 0]\n[2, 2, 2]\n", result.out
  end

  def test_the_first_objects_are_held_through_compaction_and_none_is_internal
    result = run_with_api(<<~RUBY)
      Item = Struct.new(:number)
      rows = [[1], [2]]
      p Slotlight.count { 5000.times { |i| Item.new(i) }; GC.start; GC.compact }.objects.map(&:number)
      p Slotlight.count(keep: 2) { rows.flatten; rows.sort_by(&:first); Item.new }.objects
      p Slotlight.count(keep: 1000) { eval("Object.new.singleton_class.include(Comparable)") }.objects.map { _1.class } - [String, Array, Hash, Class]
    RUBY

    assert_equal "#{(0..9).to_a}\n[[1, 2], [[1], [2]]]\n[Object]\n", result.out
  end

  def test_it_nests_and_stays_out_of_a_recording
    result = run_with_api(<<~RUBY)
      class Item; end
      work = proc { Slotlight.count { Item.new; $inner = Slotlight.count { Item.new; Item.new }; Item.new } }
      work.call
      outer = Slotlight.record(output: "out.slot", &work)
      p [outer, $inner].map { |count| [count.allocated, count.objects.map(&:class)] }
    RUBY

    assert_equal "[[4, [Item, Item, Item, Item]], [2, [Item, Item]]]\n", result.out
    assert_equal({ "Item" => 4 }, tally(by: :class))
    assert_empty flaws
  end

  def test_its_hook_is_removed_on_raise_throw_and_break
    result = run_with_api(<<~RUBY)
      class Item; end
      (Slotlight.count(keep: 5000) { raise "planned" }) rescue nil
      catch(:out) { Slotlight.count(keep: 5000) { throw :out } }
      Slotlight.count(keep: 5000) { break }
      Thread.new { 1000.times { Item.new } }.join
      GC.start
      p ObjectSpace.each_object(Item).count
    RUBY

    assert_operator result.out.to_i, :<, 10
  end

  def test_a_ractor_in_the_block_is_safe
    result = run_with_api(<<~RUBY)
      Warning[:experimental] = false
      2.times do
        count = Slotlight.count(keep: 100_000) { r = Ractor.new { 9999.times { 1r / 3 } }; r.respond_to?(:value) ? r.value : r.take }
        p count.objects.grep(Rational).size < 5
      end
    RUBY

    assert_equal "true\ntrue\n", result.out
  end
end
