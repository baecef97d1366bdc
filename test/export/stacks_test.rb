# frozen_string_literal: true

require_relative "export_helper"

# The formats that speedscope reads.
class StacksTest < ReaderTest
  def test_collapsed_is_the_report_by_stack
    record(SHOP, *EVERYTHING)
    { {} => [:time, "self_ns"], { sort: :objects } => [:allocations, "objects"], { view: :live } => [:live, "bytes"],
      { view: :gc, sort: :objects } => [:gc, "collections"] }.each do |options, (view, of)|
      lines = File.readlines(path(export(:collapsed, **options)), chomp: true)

      assert_equal tally(view:, of:, by: :stack).map { _1.join(" ") }.sort, lines.sort
    end
  end

  def test_speedscope_opens_threads_and_objects_with_the_reports_figures
    record(SHOP, *EVERYTHING)
    all, live, collapsed = speedscope(export(:speedscope), export(:speedscope, view: :live, sort: :objects),
                                      export(:collapsed)).map { _1["profiles"] }
    threads, objects = all.partition { _1["unit"] == "nanoseconds" }

    assert_equal(%w[main worker], threads.map { _1["name"][/\w+/] })
    assert_operator threads[1].dig("self", "Kernel#sleep"), :>, 50_000_000
    assert_equal [tops("self_ns", view: :time)] * 2, [self_of(threads), self_of(collapsed)]
    assert_equal(%i[allocations live].product(%w[bytes objects]).map { |view, field| tops(field, view:) },
                 objects.map { _1["self"] })
    assert_equal([["Live objects", "none", tops("objects", view: :live)]],
                 live.map { _1.values_at("name", "unit", "self") })
  end

  def test_speedscope_shows_that_figures_are_estimates
    record(SHOP, "--alloc=sampled")

    assert_match(/\Amain.rb .*estimates/, speedscope(export(:speedscope))[0]["name"])
  end

  def test_a_stack_that_shrank_is_left_out_with_a_warning
    record(<<~RUBY)
      def make = Object.new
      def early = Array.new(120) { make }
      def late = Array.new(2000) { make }
      $early = early
      $late = []
      12.times { |round| $early.fill(nil, 0, round * 10); $late << late; GC.start }
    RUBY
    exported = File.readlines(path(export(:collapsed, view: :growth, sort: :objects))).sum { Integer(_1.split.last) }

    assert_one_line(/can't show stacks that shrank/, @said)
    assert_equal total("objects", view: :growth), exported - Integer(@said[/\d+/])
  end
end
