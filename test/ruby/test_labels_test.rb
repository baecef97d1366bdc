# frozen_string_literal: true

require_relative "test_helper"

# Each of minitest's tests is a label. test/command/rspec_test.rb has RSpec's.
class TestLabelsTest < SlotlightTest
  SUITE = <<~RUBY
    require "minitest/autorun"
    class Item; def self.make(count) = Array.new(count) { new }; end
    class CartTest < Minitest::Test
      def setup = Item.make(1)
      def test_small = assert(Item.make(10))
      def test_big = assert(Item.make(5000))
    end
  RUBY
  ITEMS = { "test=CartTest#test_big" => 5001, "test=CartTest#test_small" => 11 }.freeze

  def test_with_no_change_to_the_suite_and_in_parallel_too
    ["", "CartTest.parallelize_me!"].each do |more|
      assert_includes record(SUITE + more).out, "2 runs, 2 assertions, 0 failures"
      assert_equal ITEMS, tally(class: "Item", by: :label)
    end
  end

  def test_where_the_suite_starts_the_recording_itself
    run_with_api("#{SUITE}require 'slotlight/minitest'\nSlotlight.start(output: 'out.slot')")

    assert_equal ITEMS, tally(class: "Item", by: :label)
  end

  def test_without_a_recording_there_is_no_label
    source = "#{SUITE}require 'slotlight/minitest'\nclass CartTest; def test_big = assert_empty(Slotlight.labels); end"

    assert_includes run_with_api(source).out, "0 failures"
  end

  def test_the_summary_names_a_test_that_leaves_much_alive_and_none_that_only_loads_code
    write("big.rb", "TABLE = Array.new(6000) { 'x' * 1000 }")
    record("#{SUITE}class CartTest; def test_load = assert(require_relative('big')); end")

    assert_empty report["findings"]
    record("#{SUITE}class CartTest; def test_cache = assert($cache = Array.new(3000) { 'x' * 1000 }); end")
    finding = report["findings"].first

    assert_equal ["test", "test=CartTest#test_cache", "main.rb:8"], finding.values_at("kind", "label", "app_site")
    assert_in_epsilon 3_100_000, finding["bytes"], 0.1
  end

  def test_twenty_thousand_tests_fit_even_past_the_cap_on_stacks
    source = "#{SUITE}20_000.times { |i| CartTest.define_method(\"test_\#{i}\") { assert Item.make(i % 7) } }"
    [[], ["--max-stacks=100000"]].each do |flags|
      record(source, "--native=off", *flags)
      rows = report(view: :allocations, by: :label, match: "^test=")["rows"]

      assert_equal [20_002, [1]], [rows.size, rows.map { _1["count"] }.uniq]
      assert_equal "test=CartTest#test_big", rows.first["name"]
      assert_equal flags.size, flaws.size
    end
  end
end
