# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/heap_helper"

class MonoSnapshotTest < MonoTest
  include HeapHelper

  LIST = "System.Collections.Generic.List"
  HANDLERS = "System.Action → delegates → System.Delegate[] → System.Action → Target"
  DERIVED = "Shop.Program.derived → #{LIST}<Shop.Derived> → _items → Shop.Derived[] → Shop.Derived".freeze
  PATHS = {
    "Session" => /\AShop.Events.Changed → #{Regexp.escape(HANDLERS)} → session → Shop.Session\z/,
    "Listener" => /\AShop.Events.Closed → #{Regexp.escape(HANDLERS)} → Shop.Listener\z/,
    "Shop.Entry" => /\AShop.Program.cache → \S+Dictionary\S+ → _entries → \S+\[\] → value → Shop.Entry\z/,
    "Item" => /\A#{Regexp.escape(DERIVED)} → Inherited → Shop.Item\z/,
    "Inner" => /\A#{Regexp.escape(DERIVED)} → Both.Second → Shop.Inner\z/,
    "Local" => /\A\[ThreadStatic\] → #{LIST}<Shop.Local> → /,
    "Handled" => /\A\(GCHandle\) → Shop.Handled\z/,
    "Weak" => /\AShop.Program.strong → /
  }.freeze

  def test_each_kind_of_leak_is_one_row_in_the_programs_words
    [["exact"], ["off"], %w[sampled exit]].each do |mode, *arguments|
      record_mono("Leaks", *arguments, flags: ["--snapshot", "--alloc=#{mode}"])

      PATHS.each do |name, path|
        assert_equal [500], holdings(why: name).values, name
        assert_match path, first_holding(why: name)[0]
      end
    end
  end

  def test_a_threshold_is_refused_in_one_line_and_the_rest_is_recorded
    assert_one_line(/--snapshot-at takes no snapshot: Mono/, record_mono("Leaks", flags: ["--snapshot-at=1MB"]).err)
    assert_warns(/--snapshot-at takes no snapshot/)
    assert_equal 500, objects_of("Shop.Session")
  end

  def test_it_has_the_objects_that_are_live_and_their_sites
    record_mono("Leaks", flags: ["--snapshot"])
    live = report(view: :live, by: :class)["rows"].to_h { [_1["name"], _1.values_at("objects", "bytes")] }

    assert_equal(*[live, sizes_by_class].map { |sizes| sizes.slice(*sizes.keys.grep(/Shop\.|\ASystem.String\z/)) })
    assert_equal [{ "name" => site_of("Leaks", "// sessions"), "objects" => 500 }],
                 heap(why: "Session").dig("rows", 0, "sites")
    assert_equal [0, []], [heap.dig("unreached", "objects"), heap["warnings"]]
  end

  def test_a_class_whose_objects_all_died_is_known_and_a_misspelt_one_is_not
    record_mono("Leaks", flags: ["--snapshot"])
    died = report(by: :class, top: 0)["rows"].map { _1["name"] } - sizes_by_class.keys

    assert_empty holdings(why: died.fetch(0))
    assert_refused(/nearest names are Shop.Session, /, "out.slot", "--why", "Sesion")
  end

  def test_busy_threads_and_unloaded_domains_do_no_harm
    %w[hybrid preemptive].each do |suspend|
      record_mono("Turmoil", flags: ["--snapshot"], env: { "MONO_THREADS_SUSPEND" => suspend })

      assert_operator heap.dig("heap", "objects"), :>, 100
      assert_operator heap.dig("unreached", "objects"), :<, 10
    end
  end

  def test_an_unhandled_exception_says_that_it_left_no_snapshot
    result = execute(*run_command("--snapshot"), MONO, program("Leaks"), "throw")

    assert_match(/no snapshot was taken/, result.err)
    assert_refused(/it has no snapshot/, "out.slot")
  end
end
