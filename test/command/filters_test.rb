# frozen_string_literal: true

require_relative "../ruby/phases_helper"

# Each command that reads recordings takes folders and the same filters.
class FiltersTest < SlotlightTest
  include Phases

  # Each line makes its own power of two of Items, so a count says which lines it has.
  SHOP = <<~RUBY.freeze
    require "slotlight"
    class Other; end
    def early = 1.times { Item.new }
    def named = 2.times { Item.new }
    def cart = 4.times { Item.new }
    def free_cart = 8.times { Item.new }
    def forked = 16.times { Item.new }
    def late = 32.times { Item.new }
    early
    64.times { Other.new }
    Thread.new { Thread.current.name = "helper"; named }.join
    Slotlight.label(route: "cart") { cart; Slotlight.label(plan: "free") { free_cart } }
    Process.wait(fork { forked })
    sleep #{REST}
    phase(:late, rest: 0) { late }
  RUBY

  BAD_INPUT = {
    %w[--from soon] => /--from must be a time such as/, %w[--to -1] => /--to must be a time/,
    %w[--from 2s --to 1s] => /--to must be later than --from/, %w[--from 3h] => /--from 3.0 h is after the end/,
    %w[--pid one] => /--pid must be the number of a process/, %w[--pid 4194305] => /--pid 4194305 is in none/,
    %w[--label cart] => /--label must be KEY=VALUE/, %w[--match (] => /--match "\("/,
    %w[--match \\d] => /POSIX expression/, %w[empty] => /empty/
  }.freeze

  def test_each_filter_keeps_the_same_objects_in_each_command
    counts_by_filter.each do |flags, count|
      found = %i[reported compared checked exported].to_h { [_1, send(_1, "--class=Item", *flags)] }

      assert_equal found.transform_values { count }, found, flags.inspect
    end
  end

  def test_bad_input_gets_one_line_from_each_command
    record("")
    write("budget.txt", "objects <= 1M")
    Dir.mkdir(path("empty"))
    commands = [%w[report], %w[diff out.slot --vs], %w[check --budget=budget.txt], %w[export --format=collapsed],
                %w[html -o out.html]]
    commands.product(BAD_INPUT.to_a) do |command, (flags, pattern)|
      result = slotlight(*command, "out.slot", *flags)

      assert_equal [2, ""], [result.status.exitstatus, result.out], [command, flags].inspect
      assert_one_line pattern, result.err
    end
  end

  def test_check_refuses_a_filter_that_keeps_nothing
    record("Object.new")
    write("budget.txt", "objects <= 0")
    %w[--class=Sesion --thread=nobody --label=no=such --match=nowhere].each do |flag|
      result = slotlight("check", "out.slot", "--budget=budget.txt", flag)

      assert_equal 2, result.status.exitstatus
      assert_one_line(/have nothing of .*#{flag[/\w+\z/]}/, result.err)
    end
  end

  def test_a_filter_that_cannot_narrow_a_view_is_refused_or_warned_of
    record("GC.start", "--alloc=exact", "--time=wall")

    assert_one_line(/--class picks objects/, slotlight("report", "out.slot", "--view=time", "--class=Item").err)
    assert_match(/is of the whole run/, report(view: :peak, to: "1ms")["warnings"].join)
    assert_match(/nothing has the label no=such/, report(view: :allocations, label: "no=such")["warnings"].join)
  end

  def test_match_keeps_the_true_figures_of_a_tree_and_of_a_focus
    record("def inner = sleep(0.1)\ndef outer = inner\ndef other = sleep(0.1)\nouter; other", "--time=wall")
    tree, matched_tree = [{}, { match: "inner" }].map { report(view: :time, tree: true, **_1)["tree"] }
    focus, matched_focus = [{}, { match: "inner" }].map { report(view: :time, focus: "Object#outer", **_1)["focus"] }

    assert_equal(["<main>", "Object#outer", "Object#inner"], matched_tree.map { _1["name"] })
    assert_empty matched_tree - tree
    assert_equal focus.slice("total_ns", "callees"), matched_focus.slice("total_ns", "callees")
  end

  def test_a_thread_narrows_every_figure_of_the_gc_view
    record('GC.disable; 2.times { GC.start }; Thread.new { Thread.current.name = "w"; 3.times { GC.start } }.join')
    gc = report(view: :gc, thread: "w", timeline: true)

    assert_equal [3, 3], [gc.dig("total", "collections"), gc["timeline"].size]
    assert_equal(3, gc["reasons"].sum { _1["collections"] })
    assert_equal gc.dig("total", "pause_ns"), gc.dig("pauses", "total_ns")
    assert_equal gc["timeline"].sum { _1["pauses"].size }, gc.dig("pauses", "count")
  end

  def test_growth_in_a_range_keeps_the_stacks_that_shrank
    phases = phases_of(<<~RUBY)
      def make(count) = Array.new(count) { Item.new }
      def before = $kept = make(300)
      def after = $kept = make(1000)
      Thread.new { before }.join
      GC.start
      sleep #{REST}
      phase(:swap) { Thread.new { after }.join; GC.start }
    RUBY
    stacks, sites = %i[stack site].map { tally(view: :growth, class: "Item", by: _1, **phases["swap"]) }

    assert_equal({ "after" => 1000, "before" => -300 }, stacks.transform_keys { _1[/before|after/] })
    assert_equal [700], sites.values
  end

  def test_nothing_is_alive_in_a_process_that_has_exited
    phases = phases_of(<<~RUBY)
      worker = fork { $kept = Array.new(500) { Item.new }; GC.start; sleep #{REST}; phase(:with) { } }
      $kept = Array.new(7) { Item.new }
      GC.start
      Process.wait(worker)
      phase(:without) { }
    RUBY
    with, without = phases.values.map { report(".", view: :live, class: "Item", **_1) }

    assert_equal([507, 7], [with, without].map { _1.dig("total", "objects") })
    assert_match(/ended before the range did/, without["warnings"].join)
    assert_equal %w[from_ns to_ns], with["range"].keys
  end

  private

  def phases_of(source) = phases_in(record(RUBY_PHASES + source, ruby: ["-I#{LIB}"]).out)

  def counts_by_filter
    from = phases_of(SHOP).dig("late", :from)
    child, parent = report(".")["processes"].sort_by { -_1["offset_ns"] }.map { "--pid=#{_1["pid"]}" }
    { [] => 63, ["--from=#{from}"] => 32, ["--to=#{from}"] => 31, [child] => 16, [child, parent] => 63,
      %w[--thread=helper] => 2, %w[--label=route=cart] => 12, %w[--label=route=cart --label=plan=free] => 8,
      ["--label=(no label)", parent, "--thread=main"] => 33, ["--match=forked|:#{RUBY_PHASES.lines.size + 7}$"] => 16 }
  end

  def json(*arguments) = JSON.parse(succeed(COMMAND, *arguments, "--json").out)

  def reported(*flags) = json("report", ".", "--view=allocations", *flags).dig("total", "objects")

  def compared(*flags)
    sides = json("diff", ".", ".", *flags)["total"].values_at("before", "after").map { _1["objects"] }
    sides.uniq.one? ? sides[0] : sides
  end

  def checked(*flags)
    json("check", ".", "--budget=#{write("budget.txt", "objects <= 1k")}", *flags).dig("limits", 0, "value")
  end

  def exported(*flags)
    succeed(COMMAND, "export", ".", "--format=collapsed", "--sort=objects", *flags).out.lines.sum { _1[/\d+$/].to_i }
  end
end
