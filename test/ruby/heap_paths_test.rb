# frozen_string_literal: true

require_relative "heap_helper"

# What a path folds into "…", and what it must show.
class HeapPathsTest < SlotlightTest
  include HeapHelper

  NODES = <<~RUBY
    class Row; end
    class Node
      def initialize(**fields) = fields.each { |name, value| instance_variable_set(:"@\#{name}", value) }
    end
    def list(size, last = nil) = size.times.inject(last) { |rest, _| Node.new(next: rest) }
    def nest(depth, inner) = depth.times.inject(inner) { |rest, _| { key: rest } }
  RUBY

  def test_a_step_that_comes_twice_hides_nothing_between
    build(<<~RUBY)
      Map = Struct.new(:backend)
      def caches = Map.new((1..500).to_h { [_1, { rows: [Row.new] }] })
      $pools = Map.new(nest(2, Node.new(per_thread: caches)))
    RUBY

    assert_equal({ "$pools → Map → backend → Hash → [:key] → Hash → [:key] → Node → @per_thread → Map → " \
                   "backend → Hash → Hash → [:rows] → Array → Row" => 500 }, holdings(why: "Row"))
  end

  def test_a_long_path_with_no_repetition_is_whole
    build(<<~'RUBY')
      $deep = 60.downto(1).inject([Row.new, "x" * 1_000_000]) { |rest, n| Node.new("v#{n}": rest) }
    RUBY

    assert_equal({ "$deep → #{(1..60).map { "Node → @v#{_1} → " }.join}Array → Row" => 1 }, holdings(why: "Row"))
    assert_equal((1..60).map { "@v#{_1}" }, heap["tree"].map { _1["variable"] }.grep(/@v\d/))
  end

  def test_a_list_of_two_classes_is_a_few_rows
    build("$chain = 20_000.times.inject(nil) { |rest, _| Node.new(parts: [rest]) }")

    assert_equal({ "$chain → Node → @parts → … → Node" => 19_999, "$chain → Node" => 1 }, holdings(why: "Node"))
    assert_operator heap["tree"].count { _1["name"] == "Node" }, :<, 10
  end

  def test_a_variable_between_two_lists_shows
    build("$log = list(1000, Node.new(archive: list(1000, Node.new(rows: Array.new(50_000) { Row.new }))))")

    assert_equal({ "$log → Node → @next → … → Node → @archive → Node → @next → … → Node → @rows → Array → " \
                   "Row" => 50_000 }, holdings(why: "Row"))
    assert_equal([[nil, 1001], ["@archive", 1001]],
                 heap["tree"].select { _1["name"] == "Node" }.map { _1.values_at("variable", "objects") })
  end

  def test_a_link_of_one_list_is_not_folded_elsewhere
    build("$long = list(100); $short = list(2, Row.new)")

    assert_equal({ "$short → Node → @next → Node → @next → Row" => 1 }, holdings(why: "Row"))
  end

  def test_a_tree_is_a_few_rows_that_name_its_links
    build(<<~RUBY)
      def tree(depth) = depth.zero? ? nil : Node.new(left: tree(depth - 1), right: tree(depth - 1))
      $tree = tree(12)
    RUBY

    assert_equal({ "$tree → Node → @left, @right → … → Node" => 4072, "$tree → Node → @left → … → Node" => 11,
                   "$tree → Node → @right → … → Node" => 11, "$tree → Node" => 1 }, holdings(why: "Node"))
  end

  def test_the_step_that_fans_out_shows_among_its_like
    build(<<~RUBY)
      $nested = nest(50, (1..500).to_h { [_1, nest(50, Row.new)] })
      require "objspace"
      GC.start
      File.open("dump.json", "w") { ObjectSpace.dump_all(output: _1) }
    RUBY
    chain = "Hash → [:key] → … → Hash"

    assert_equal({ "$nested → #{chain} → #{chain} → [:key] → Row" => 500 }, holdings(why: "Row"))
    assert_equal({ "(globals) → Hash → … → Hash → Hash → … → Hash → Row" => 500 }, holdings("dump.json", why: "Row"))
  end

  private

  def build(code) = record(NODES + code, "--snapshot")
end
