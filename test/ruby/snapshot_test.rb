# frozen_string_literal: true

require_relative "heap_helper"

class SnapshotTest < SlotlightTest
  include HeapHelper

  LEAKS = File.join(PROGRAMS, "leaks.rb")
  PATHS = {
    "Session" => "Events → @subscribers → Array → Proc → session → Session",
    "Local" => "Thread main → [:requests] → Array → Local",
    "Variable" => "Thread main → thread variables → Hash → [:context] → Array → Variable",
    "Cached" => "Store → @cache → Hash → Cached",
    "Shared" => "Store → @@shared → Array → Shared",
    "Global" => "$registry → Array → Global",
    "Member" => "Object → ORDERS → Array → Order → customer → Member",
    "Attached" => "Object → NOTE → String → @attached → Array → Attached"
  }.freeze

  def test_each_kind_of_leak_is_one_row_in_the_programs_words
    JITS.product(%w[exact off]).each do |jit, mode|
      succeed(*run_command("--snapshot", "--alloc=#{mode}"), RUBY, *jit, LEAKS)

      PATHS.each { |name, path| assert_equal({ path => 1000 }, holdings(why: name)) }
      assert_empty heap["warnings"]
    end
  end

  def test_a_row_says_where_its_objects_were_allocated
    succeed(*run_command("--snapshot"), RUBY, LEAKS)
    line = File.readlines(LEAKS).index { _1.include?("Session.new") } + 1

    assert_equal [{ "name" => "#{LEAKS}:#{line}", "objects" => 1000 }], heap(why: "Session").dig("rows", 0, "sites")
    assert_match(/<main>;.*;Object#handle/, heap(why: "Session", by: "stack").dig("rows", 0, "sites", 0, "name"))
    assert_match(/ 1,000  #{PATHS["Session"]}\n +allocated at #{LEAKS}:#{line}\n/,
                 slotlight("heap", "out.slot", "--why", "Session").out)
  end

  def test_a_weak_map_holds_nothing_and_a_list_is_two_rows
    succeed(*run_command("--snapshot"), RUBY, LEAKS)

    assert_match(/\AObject → FAR → Array .* Weak\z/, first_holding(why: "Weak")[0])
    assert_equal 1000, first_holding(why: "Weak")[1]
    assert_equal({ "Object → LIST → Link → rest → … → Link" => 999, "Object → LIST → Link" => 1 },
                 holdings(why: "Link"))
  end

  def test_no_byte_is_retained_twice
    result = record(<<~RUBY, "--snapshot")
      require "objspace"
      Node = Struct.new(:rest, :text)
      def build = 1000.times.inject(nil) { |rest, _| Node.new(rest, "x" * 10_000) }
      Thread.new { $list = build and $shared = "y" * 20_000_000 and $left = [$shared] and $right = [$shared] }.join
      $shared = nil
      p [$list, $list.text].sum { ObjectSpace.memsize_of(_1) } * 1000, ObjectSpace.memsize_of($left[0])
    RUBY
    list, shared = result.out.split.map(&:to_i)

    assert_equal list, heap["rows"].find { _1["name"] == "Node" }["retained_bytes"]
    assert_equal list, heap(why: "Node").dig("total", "retained_bytes")
    assert_equal([["String", shared], ["Node", list]],
                 heap["holders"].first(2).map { _1.values_at("class", "retained_bytes") })
    assert_operator heap(top: 0)["holders"].sum { _1["retained_bytes"] }, :<=, heap.dig("heap", "bytes")
    assert_includes heap["tree"].map { _1.values_at("name", "objects", "retained_bytes") }, ["Node", 1000, list]
  end

  def test_counts_and_sizes_equal_those_of_dump_all
    run_with_api(<<~RUBY)
      require "objspace"
      load #{LEAKS.dump}
      def both(file) = Slotlight.snapshot("out.slot") && GC.start.nil? && ObjectSpace.dump_all(output: file)
      File.open("dump.json", "w") { |file| 2.times { both(file.reopen("dump.json", "w")) } }
    RUBY
    lines = File.readlines(path("dump.json"), mode: "rb").grep(/"memsize"/).grep_v(/"type":"SHAPE"/)
    snapshot, dump = ["out.slot", "dump.json"].map { sizes_by_class(_1) }

    assert_equal [lines.size, lines.sum { _1[/"memsize":(\d+)/, 1].to_i }], dump.values.transpose.map(&:sum)
    # The calls themselves make a few objects of these.
    assert_equal(*[dump, snapshot].map { |sizes| sizes.except(*sizes.keys.grep(/\A(String|Array|Hash|\(VM .*)\z/)) })
    dump.each { |name, (objects, _)| assert_in_delta objects, snapshot.dig(name, 0).to_i, 20, name }
  end

  def test_a_class_and_its_instances_are_separate_branches
    record(<<~RUBY, "--snapshot")
      class Order
        TABLE = "t" * 5_000_000
        def initialize(size) = @note = "n" * size
        # On a thread, so that no stale word on the main stack holds it too.
        Thread.new { const_set(:DEFAULT, new(2_000_000)).then { nil } }.join
      end
      $open = Array.new(100) { Order.new(10_000) }
      RECENT = $open.map(&:itself)
    RUBY
    branches = heap["tree"].select { _1["name"] == "Order" }

    assert_equal([["Class", nil, 1, 7], ["Order", "DEFAULT", 1, 2], ["Order", nil, 100, 1]],
                 branches.map { [*_1.values_at("class", "variable", "objects"), _1["retained_bytes"] / 1_000_000] })
    assert_match(/ 1  class Order\n.* DEFAULT: Order\n.* 100  Order\n/m, slotlight("heap", "out.slot").out)
  end

  def test_an_unknown_class_is_refused_and_one_with_no_objects_is_not
    run_with_api(<<~RUBY)
      module Shop; class Session; end; class Unused; end; end
      Slotlight.snapshot("early.slot")
      class Late; end
      $all = [Shop::Session.new, Late.new]
      Slotlight.snapshot("out.slot")
    RUBY

    %w[Sesion session Shop::Sessions Store::Session].product([[], ["--json"], %w[--since early.slot]]) do |name, flags|
      assert_refused(/--why #{name} is no class .*nearest names are Shop::Session, /, "out.slot", "--why", name, *flags)
    end
    %w[Unused Shop::Unused].each { assert_equal ["Shop::Unused", []], heap(why: _1).values_at("class", "rows") }

    assert_equal({ "$all → Array → Late" => 1 }, holdings(why: "Late", since: "early.slot"))
    assert_empty holdings("early.slot", why: "Late", since: "out.slot")
  end

  def test_strings_are_stored_only_if_asked_for
    succeed(*run_command("--snapshot"), RUBY, LEAKS)

    refute_includes File.binread(path("out.slot")), "a secret"
    succeed(*run_command("--snapshot", "--snapshot-strings"), RUBY, LEAKS)

    assert_equal "a secret", heap(why: "String")["rows"].find { _1["name"] == "Object → NOTE → String" }["example"]
  end

  def test_a_reloaded_class_is_shown_with_what_holds_it
    record(<<~RUBY, "--snapshot")
      class Kept; end
      class User; @cache = Array.new(100) { Kept.new }; end
      $plugins = [Object.send(:remove_const, :User)]
      class User; end
    RUBY

    assert_equal({ "$plugins → Array → User → @cache → Array → Kept" => 100 }, holdings(why: "Kept"))
  end

  def test_the_summary_says_what_holds_a_site_that_grows
    record(<<~RUBY, "--snapshot")
      module Audit
        LOG = []
        def self.note = LOG << "x" * 10_000
      end
      30.times { 50.times { Audit.note } and GC.start }
    RUBY

    assert_equal ["growth", "Audit → LOG → Array → String"], report["findings"][0].values_at("kind", "held_by")
    assert_match(/keeps growing.*\n.*main.rb:3\n.* held by Audit → LOG → Array → String\n/,
                 slotlight("report", "out.slot").out)
  end

  def test_with_no_recording_each_snapshot_gets_a_file
    files = run_with_api(<<~RUBY).out.lines(chomp: true)
      class Item; end
      $items = []
      2.times { $items << Item.new and puts Slotlight.snapshot }
    RUBY

    assert_equal([1, 2], files.map { heap(_1, why: "Item").dig("total", "objects") })
  end

  def test_a_snapshot_leaves_the_program_and_its_recording_as_they_were
    result = run_with_api(<<~RUBY, ruby: ["-w"])
      class Item
        %i[class instance_variables inspect hash].each { |name| define_method(name) { abort name.to_s } }
      end
      Slotlight.start(output: "out.slot", quiet: true)
      $items = Array.new(100) { Item.new }
      GC.disable
      "abc" =~ /b/
      p Slotlight.snapshot == Slotlight.output, Slotlight.snapshot("main.rb/file.slot"), GC.enable, $~[0]
      Slotlight.snapshot("out.slot")
      Slotlight.stop
    RUBY

    assert_equal %(true\nnil\ntrue\n"b"\n), result.out
    assert_one_line(%r{main.rb/file.slot}, result.err)
    assert_equal [100, 100], [objects_of("Item", view: :live), heap(why: "Item").dig("total", "objects")]
  end

  def test_snapshots_survive_threads_fibers_compaction_and_odd_objects
    run_with_api(<<~RUBY)
      require "set"
      def forward(...) = binding
      $odd = [forward(1, "a"), BasicObject.new, Class.new(Struct.new(:a)).new("a"), Module.new, Set[1], 2**100, 1r,
              Object.new.extend(Comparable), method(:puts).to_proc, :a.to_proc, Fiber.new { Fiber.yield }.tap(&:resume),
              Object.new.tap { |wide| 200.times { wide.instance_variable_set(:"@v\#{_1}", +"") } }, Class.allocate,
              Object.const_set("Caf\\xE9".dup.force_encoding("ISO-8859-1"), Class.new).new, "a".match(/a/), $stdin]
      autoload :Never, "never"
      4.times { Thread.new { loop { Thread.current[:items] = Array.new(100) { +"" } and Thread.pass } } }
      Slotlight.record(output: "out.slot") do
        10.times { Slotlight.snapshot(snapshot_strings: true) and GC.compact }
      end
    RUBY

    assert_equal [10, []], heap.values_at("snapshots", "warnings")
    assert_equal({ "$odd → Array → Café" => 1 }, holdings(why: "Café"))
    assert_operator heap.dig("unreached", "objects"), :<, 50
  end

  def test_what_cannot_be_answered_gets_one_line
    record("module A; class Item; end; end; module B; class Item; end; class Only; end; end")

    assert_refused(/out.slot: it has no snapshot; record with --snapshot/, "out.slot")
    record("#{File.read(path("main.rb"))}; $all = [A::Item.new, B::Item.new, B::Only.new]", "--snapshot")

    assert_equal({ "$all → Array → B::Only" => 1 }, holdings(why: "Only"))
    assert_refused(/--why Absent is no class that this heap knows/, "out.slot", "--why", "Absent")
    assert_refused(/--why Item could be (A|B)::Item or (A|B)::Item/, "out.slot", "--why", "Item")
    assert_refused(/there is no snapshot 2; it has 1/, "out.slot", "--at", "2")
    assert_refused(/--since needs a snapshot before number 1/, "out.slot", "--since", "out.slot")
    assert_refused(/name one recording or dump/)
    File.truncate(path("out.slot"), File.size(path("out.slot")) / 2)

    assert_refused(/cut off after byte \d+, and has no whole snapshot/, "out.slot")
  end
end
