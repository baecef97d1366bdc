# frozen_string_literal: true

require_relative "../ruby/test_helper"

class CheckTest < SlotlightTest
  PROGRAM = <<~RUBY
    class Item; end
    class Shop
      def fill = Array.new(3000) { Item.new }
      def browse = 2000.times { Item.new }
      def visit = (browse; GC.start)
    end
    $kept = Shop.new.fill
    Slotlight.label(page: "shop#show", plan: "free trial") { 3.times { Shop.new.visit } }
    $text = "x" * 1_000_000
  RUBY

  BUDGET = <<~TEXT
    # The shop
    objects <= 9,000 in class Item

    live objects <= 3,000 in class Item  # the stock
    live bytes <= 1.1 MB in class String
    objects <= 6,000 in label page=shop#show in class Item
    gc p99.9 <= 1,000 s
  TEXT

  def test_each_figure_in_each_scope_is_what_the_program_did
    record(PROGRAM)
    known = { "objects <= 1 in class Item" => 9000, "live objects <= 1 in class ::Item" => 3000,
              "objects <= 1 in class Item in method Shop#visit" => 6000,
              "live bytes <= 1 in class Item in method Shop#fill" => 3000 * 40,
              "objects <= 1 in class Item in label (no label)" => 3000,
              "objects <= 1 in label \"plan=free trial, page=shop#show\" in class Item" => 6000,
              "gc count <= 1 in method GC.start in label page = shop#show" => 3 }

    assert_equal known.values, figures(known.keys.join("\n"), "value")
  end

  def test_totals_and_pauses_are_those_of_the_report
    record(PROGRAM)
    gc = report(view: :gc)
    reported = [*report(view: :allocations)["total"].values, report(view: :live).dig("total", "bytes"),
                gc.dig("total", "pause_ns"), *gc["pauses"].values_at("max_ns", "p50_ns")]
    budget = ["objects", "bytes", "live bytes", "gc total", "gc longest", "gc p50"].map { "#{_1} <= 0\n" }.join

    assert_equal reported, figures(budget, "value")
  end

  def test_one_object_too_many_fails_and_lists_the_sites
    record(PROGRAM)
    over = check("bytes <= 1 GB\nobjects < 9000 in class Item\ngc longest <= 1 ns in method Shop#visit")

    assert_equal([0, 1], [check(BUDGET), over].map { _1.status.exitstatus })
    assert_match(/^OVER  line 2: .* 9,000, over by 1\n.*\n.* 6,000 .*main.rb:4  Shop#browse\n.* 3,000 .*main.rb:3 /,
                 over.out)
    assert_match(/^OVER  line 3: .*main.rb:5  Shop#visit\n.*Over budget: 2 of 3 limits/m, over.out)
  end

  def test_amounts_have_units_and_groups
    record(PROGRAM)
    known = { "objects<=1_000" => 1000, "Objects ≤ 1 000 000" => 10**6, "objects <= 2.5k" => 2500,
              "live_bytes <= 1.1MB" => 1_100_000, "bytes <= 2 KiB" => 2048, "GC total <= 0.29 s" => 290_000_000,
              "gc-p99 <= 250 µs" => 250_000 }

    assert_equal known.values, figures(known.keys.join("\n"), "limit")
  end

  def test_files_as_people_save_them_give_the_same_result
    record(PROGRAM)
    forms = ["\uFEFF#{BUDGET}", BUDGET.gsub("\n", "\r\n"), BUDGET.tr("\n", "\r"), BUDGET.tr(" ", "\t"), BUDGET.chomp,
             BUDGET.tr(" ", "\u00A0"), BUDGET.tr(",", "_"), BUDGET.gsub(/^|$/, "  "),
             "\uFEFF#{BUDGET}".encode("UTF-16LE").b, BUDGET.sub("shop", "café").encode("ISO-8859-1").b]

    forms.each do |form|
      assert_equal [[2, 9000], [4, 3000], [5, 1_100_000], [6, 6000], [7, 10**12]], figures(form, "line", "limit")
    end
  end

  def test_a_typo_names_its_line_and_never_passes
    record(PROGRAM)

    ["objcts <= 9M", "objects 9M", "objects >= 9M", "objects <=", "objects <= 9 MB", "bytes <= 9 MV", "bytes <= 1,5 GB",
     "bytes <= 0,500 GB", "objects <= 9.000", "objects <= 1e9", "objects <= -1", "objects <= 9,00,000", "gc total <= 9",
     "gc p101 <= 9 s", "gc <= 9 s", "objects <= #{"9" * 400}", "objects <= 9M class Item", "objects <= 9M in class",
     "objects <= 9M in clas Item", "optional objects <= 9M in class Item on method Shop#fill", "optional objects <= 9M",
     "gc total <= 9 s in class Item", "objects <= 9M in class Item in class Shop", "objects <= 9M in label shop",
     "objects <= 9M in class \"Item", "objects <= 9M bytes <= 1", "objects <= 9M\0"].each do |typo|
      assert_refused(/budget, line 3: /, "# limits\nbytes <= 1 GB\n#{typo}\nobjects <= 9M\n")
    end
  end

  def test_a_name_that_matches_nothing_is_a_mistake_unless_it_is_optional
    record(PROGRAM)
    { "class Itme" => "Item", "method fill" => "Shop#fill", "label page=shop#shwo" => "page=shop#show" }
      .each do |scope, meant|
        assert_refused(/line 1: .* did you mean "#{meant}"/, "objects <= 9M in #{scope}")
        assert_equal [[true, true]], figures("optional objects <= 0 in #{scope}", "ok", "absent")
      end

    assert_equal [false], figures("optional objects <= 0 in class Item", "ok")
  end

  def test_a_budget_that_is_empty_huge_or_missing_is_refused
    record(PROGRAM)

    ["", "\uFEFF", "# objects <= 1\n\n"].each { |text| assert_refused(/budget: it has no limit/, text) }
    assert_refused(/line 1001: .* at most 1000 limits/, "objects <= 9M\n" * 1001)
    assert_refused(/at most 1000000 bytes/, "objects <= 9M#{" " * 1_000_000}")
    assert_one_line(/none: No such file/, slotlight("check", "out.slot", "--budget", "none").err)
  end

  def test_a_recording_without_objects_answers_only_for_the_gc
    record(PROGRAM, "--alloc", "off")

    assert_refused(/line 2 can't be answered: .* no objects/, "gc count <= 99\noptional objects <= 9M in class Item")
    assert_predicate check("gc count <= 99").status, :success?
  end

  def test_an_incomplete_recording_is_judged_only_if_that_is_allowed
    record("#{PROGRAM}exit!(0)")

    assert_refused(/line 1 can't be answered: out.slot is incomplete/, "objects <= 9M")
    assert_match(/^warning: .*incomplete.*Within budget/m, check("objects <= 9M", "--allow-incomplete").out)
  end

  def test_a_rotated_recording_needs_all_its_pieces_except_for_what_is_live
    record(<<~RUBY, "--rotate-time", "1s")
      class Item; end
      $kept = Array.new(70) { Item.new }
      (GC.start; sleep 0.05) until File.exist?("out.000001.slot")
    RUBY
    whole = slotlight("check", ".", "--budget", write("budget", "objects <= 69 in class Item"))

    assert_match(/-> 70, over by 1/, whole.out)
    assert_refused(/out.slot lacks some of its recording's pieces/, "objects <= 9M")
    assert_equal [70], figures("live objects <= 1 in class Item", "value")
  end

  def test_the_processes_of_a_folder_are_summed
    record("class Item; end\nProcess.wait(fork { 20.times { Item.new } })\n100.times { Item.new }")
    result = slotlight("check", ".", "--budget", write("budget", "objects <= 119 in class Item"))

    assert_match(/-> 120, over by 1/, result.out)
  end

  def test_an_estimate_is_judged_as_it_is_and_a_close_call_is_marked
    record("class Item; end\n500_000.times { Item.new }", "--alloc", "sampled")
    estimate = objects_of("Item")
    budget = [estimate, estimate - 1, 5_000_000, 1000].map { "objects <= #{_1} in class Item\n" }.join

    assert_equal [[true, true], [false, true], [true, false], [false, false]], figures(budget, "ok", "within_error")
    assert_match(/^ok .* \+-.*within the error/, check(budget).out)
  end

  private

  def check(budget, *flags) = slotlight("check", "out.slot", "--budget", write("budget", budget), *flags)

  def figures(budget, *fields)
    result = check(budget, "--json")

    assert_empty result.err
    JSON.parse(result.out)["limits"].map { |limit| fields.one? ? limit[fields.first] : limit.values_at(*fields) }
  end

  def assert_refused(pattern, budget)
    result = check(budget)

    assert_equal [2, ""], [result.status.exitstatus, result.out], budget[0, 200]
    assert_one_line pattern, result.err
  end
end
