# frozen_string_literal: true

require_relative "heap_helper"

class SinceTest < SlotlightTest
  include HeapHelper

  # The new objects take the addresses of dead ones, and compaction moves the old.
  REPLACING = <<~RUBY
    class Item; end
    def items(count) = Array.new(count) { Item.new }
    Slotlight.start(output: "out.slot", alloc: ARGV[0], interval: (10 if ARGV[0] == "sampled"))
    $steady = items(3000).select.with_index { |_, index| (index % 3).zero? }
    $replaced = items(500)
    $growing = items(100)
    Slotlight.snapshot
    IO.copy_stream("out.slot", "copy.slot")
    $replaced.clear
    GC.start
    $replaced.concat(items(500))
    $growing.concat(items(200))
    GC.compact
    Slotlight.snapshot
    $growing.concat(items(7))
    Slotlight.snapshot
    Slotlight.stop
  RUBY

  def test_an_exact_recording_follows_each_object
    replace("exact")
    expected = { "$replaced → Array → Item" => 500, "$growing → Array → Item" => 207 }

    [1, "out.slot", "copy.slot"].each { assert_equal expected, holdings(since: _1, why: "Item") }

    assert_equal({ "$growing → Array → Item" => 7 }, holdings(since: 2, why: "Item"))
    assert_equal 200, holdings(since: 1, at: 2)["$growing → Array → Item"]
    assert_equal "object", heap(since: 1)["compared_by"]
  end

  def test_a_sampled_recording_is_compared_by_path_and_says_so
    replace("sampled")

    assert_equal({ "$growing → Array → Item" => 207 }, holdings(since: 1, why: "Item"))
    assert_equal 100, heap(since: 1, why: "Item").dig("rows", 0, "earlier", "objects")
    assert_match(/Compared by class and path/, slotlight("heap", "out.slot", "--since", "1").out)
  end

  def test_two_processes_or_two_dumps_are_compared_by_path
    { "early" => 100, "late" => 350 }.each do |name, count|
      run_with_api(<<~RUBY)
        require "objspace"
        class Item; ALL = Array.new(#{count}) { new }; end
        Slotlight.record(output: "#{name}.slot", snapshot: true) { nil }
        File.open("#{name}.json", "w") { ObjectSpace.dump_all(output: _1) }
      RUBY
    end

    assert_equal({ "Item → ALL → Array → Item" => 250 }, holdings("late.slot", since: "early.slot", why: "Item"))
    assert_equal ["Item → Array → Item", 250], first_holding("late.json", since: "early.json")
    assert_empty holdings("early.json", since: "late.json", why: "Item")
    assert_refused(/compare two of one kind/, "late.slot", "--since", "early.json")
  end

  private

  def replace(mode) = succeed(RUBY, "-I#{LIB}", "-rslotlight", write("main.rb", REPLACING), mode)
end
