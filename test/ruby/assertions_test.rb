# frozen_string_literal: true

require_relative "test_helper"

class AssertionsTest < SlotlightTest
  def test_limits_hold_to_the_object_on_a_first_run_and_a_failure_lists_the_sites
    result = run_tests(<<~RUBY)
      def test_nothing = assert_allocations(objects: 0, bytes: 0) { 1 + 1 }
      def test_enough = assert_allocations(objects: 1500) { Thread.pass; 1500.times { Item.new } }
      def test_once = (runs = 0; assert_allocations(objects: 0) { runs += 1 }; assert_equal 1, runs)
      def test_too_many
        assert_allocations("the cart", objects: 1502) do
          1500.times { Item.new }
          3.times { ITEM.clone }
        end
      end
    RUBY

    assert_match(/^4 runs, 5 assertions, 1 failures, 0 errors/, result.out)
    assert_match(/^the cart.\nExpected at most 1,502 objects, but got 1,503:$/, result.out)
    assert_match(/^ +1,500  main.rb:11  Item\n +3  main.rb:12  Item\n/, result.out)
  end

  def test_objects_agree_with_gc_stat_of_a_later_run_and_bytes_with_object_space
    assert_all_pass <<~RUBY
      def work = (1..300).each_with_index.map { |a, b| [[a], "\#{b}"].flatten }.group_by(&:size)
      def allocated = (before = GC.stat(:total_allocated_objects); yield; GC.stat(:total_allocated_objects) - before)
      def test_objects = assert_equal measured(:objects, this_thread: true) { work }, Array.new(4) { allocated { work } }.min

      def test_bytes
        size = ObjectSpace.memsize_of(String.new(capacity: 1_000_000))
        assert_equal 500 * size, measured(:bytes, of: String) { 500.times { String.new(capacity: 1_000_000) } }
      end
    RUBY
  end

  def test_a_class_takes_in_its_subclasses_and_results_that_ruby_builds_hidden
    assert_all_pass <<~RUBY
      Part = Class.new(Item) { include Comparable }
      def test_class = assert_equal 3, measured(:objects, of: Item) { Item.new; Part.new; Part.new; Object.new }
      def test_module = assert_equal 1, measured(:objects, of: Comparable) { Item.new; Part.new }
      def test_hidden = (rows = [[1], [2]]; assert_equal 1, measured(:objects, of: Array) { rows.flatten })
    RUBY
  end

  def test_what_stays_alive_is_told_from_garbage_through_collections_of_every_kind
    assert_all_pass <<~RUBY
      def work(kept)
        200_000.times { |i| item = Item.new; kept << item if i % 1000 == 0 }
        GC.start(immediate_mark: false, immediate_sweep: false)
        yield
        1000.times { Item.new }
      end

      def test_plain = assert_equal 200, measured(:live_objects, of: Item) { work(@kept = []) { } }
      def test_compacted = assert_equal 200, measured(:live_objects, of: Item) { work(@kept = []) { GC.compact } }
      def test_all = assert_equal 201_000, measured(:objects, of: Item) { work([]) { GC.compact } }
      def test_local = (kept = nil; assert_equal 1, measured(:live_objects, of: Item) { kept = Item.new }; kept)
      def test_global = assert_equal 1, measured(:live_objects, of: Item) { $kept = { item: [Item.new] } }
      def test_fiber_local = assert_equal 1, measured(:live_objects, of: Item) { Thread.current[:kept] = Item.new }
      def test_value = assert_allocations(live_bytes: 0, of: Item) { Item.new }

      def test_beside_another_tracer
        ObjectSpace.trace_object_allocations { assert_equal 201_000, measured(:objects, of: Item) { work([]) { } } }
      end

      def test_disabled
        GC.disable
        assert_allocations(live_objects: 0, of: Item) { 100.times { Item.new } }
        assert GC.enable
      end
    RUBY
  end

  def test_other_threads_count_unless_they_are_left_out
    assert_all_pass <<~RUBY
      def work = (Item.new; Thread.new { 5.times { Item.new } }.join)
      def test_all = assert_equal 6, measured(:objects, of: Item) { work }
      def test_own = assert_equal 1, measured(:objects, of: Item, this_thread: true) { work }
    RUBY
  end

  def test_it_works_inside_a_recording_and_leaves_that_exact
    assert_all_pass <<~RUBY, launcher: run_command
      def test_all = assert_equal 50_000, measured(:objects) { 50_000.times { Item.new } }
      def test_live = assert_equal 7, measured(:live_objects, of: Item) { @kept = Array.new(7) { Item.new } }
    RUBY

    assert_equal 50_008, objects_of("Item")
    assert_empty flaws
  end

  def test_mistakes_and_the_blocks_own_errors_are_raised
    assert_all_pass <<~RUBY
      def test_mistakes
        [{}, { object: 1 }, { objects: nil }, { objects: -1 }, { bytes: "1 MB" }, { objects: 1, of: "Item" }].each do |limits|
          assert_raises(ArgumentError) { assert_allocations(**limits) { } }
        end
        assert_raises(ArgumentError) { assert_allocations(objects: 1) }
        assert_raises(IOError) { assert_allocations(objects: 1) { Item.new; raise IOError } }
        GC.start
      end
    RUBY
  end

  def test_a_ractor_is_an_error_and_no_crash
    assert_all_pass <<~RUBY
      def test_ractor
        Warning[:experimental] = false
        assert_raises(Slotlight::Error) do
          assert_allocations(objects: 10**9) { r = Ractor.new { 99_999.times { [] } }; r.respond_to?(:value) ? r.value : r.take }
        end
      end
    RUBY
  end

  def test_a_ractor_that_has_ended_is_no_obstacle
    assert_all_pass <<~RUBY
      def test_after_a_ractor
        Warning[:experimental] = false
        Ractor.new { 1 }.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
        sleep 0.01 until Ractor.count == 1
        3.times { GC.start }
        assert_equal 100, measured(:objects, of: Item) { 100.times { Item.new } }
      end
    RUBY
  end

  def test_without_the_extension_it_is_an_error
    FileUtils.mkdir_p(path("bare/slotlight"))
    Dir.glob("{.,slotlight}/*.rb", base: LIB) { |file| FileUtils.cp(File.join(LIB, file), path("bare/#{file}")) }
    result = run_tests("def test_it = assert_allocations(objects: 1000) { }", library: path("bare"))

    assert_match(/can't be counted: its extension is not built.*0 failures, 1 errors/m, result.out)
  end

  private

  # `measured` reads a figure from the failure of a limit of 0.
  def run_tests(tests, launcher: [], library: LIB)
    execute(*launcher, RUBY, "-w", "-I#{library}", write("main.rb", <<~RUBY), env: { "MT_CPU" => "1" })
      require "minitest/autorun"
      require "objspace"
      require "slotlight/minitest"
      ITEM = (Item = Class.new).new
      class Tests < Minitest::Test
      #{tests}
        def measured(name, **options, &block)
          assert_raises(Minitest::Assertion) { assert_allocations(name => 0, **options, &block) }.message[/got (.*):/, 1].delete(",").to_i
        end
      end
    RUBY
  end

  def assert_all_pass(tests, **options)
    result = run_tests(tests, **options)

    assert_match(/^#{tests.scan("def test_").size} runs, \d+ assertions, 0 failures, 0 errors/, result.out + result.err)
    assert_empty result.err
  end
end
