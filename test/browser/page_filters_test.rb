# frozen_string_literal: true

require_relative "page_helper"

# What is chosen on the page, or by the command's filters, narrows it as it does a report.
class PageFiltersTest < SlotlightTest
  include Page

  SHOP = <<~RUBY
    require "set"
    require "slotlight"
    class Item; end
    def cart = 3000.times { Item.new }
    def catalog = 7000.times { Item.new }
    def browse = Set[1].each { Set.new(1..300_000) }
    Slotlight.label(route: "cart") { cart }
    Slotlight.label(route: "catalog", plan: "free") { catalog }
    Thread.new { Thread.current.name = "helper"; browse; sleep 0.2 }.join
  RUBY

  def test_an_inverted_flame_graph_of_my_code_has_the_self_times_of_the_report
    record_shop
    boxes = in_page(<<~JS).to_h
      await go({ view: "flame", of: "time", invert: 1, app: 1, thread: "helper" });
      const found = [];
      for (const key of ["ArrowDown", "ArrowRight"]) await page.getByRole("application").press(key), found.push(await pointed());
      return found;
    JS
    times = tally(view: :time, by: :method, app: true, thread: "helper", of: "self_ns")

    assert_includes boxes, "Object#browse"
    assert_equal times.slice(*boxes.keys), boxes
  end

  def test_a_search_has_the_total_and_the_shares_of_match
    record_shop
    total, shares = in_page(<<~JS)
      await go({ view: "table", by: "method", unit: "count", class: "Item", q: "cart" });
      return [await values(".caption"), await page.locator("td.share").allInnerTexts()];
    JS

    assert_equal [3000 * 40, 3000], total
    assert_equal ["100.0%"], shares
    assert_equal total, report(view: :allocations, by: :method, class: "Item", match: "cart")["total"]
      .values_at("bytes", "objects")
  end

  def test_a_filter_is_hidden_on_the_views_that_ignore_it
    record_shop
    shown = in_page(<<~JS)
      const found = {};
      for (const of of ["allocated", "peak", "time"]) {
        await go({ view: "table", of, class: "Item", from: 0.01 });
        found[of] = [await page.getByText("Only Item").isVisible(), await page.getByLabel("From").isVisible()];
      }
      return found;
    JS

    assert_equal({ "allocated" => [true, true], "peak" => [true, false], "time" => [false, true] }, shown)
  end

  def test_a_label_can_be_picked
    record_shop

    assert_equal [7000 * 40, 7000], in_page(<<~JS)
      await go({ view: "flame", class: "Item" });
      await page.getByLabel("Label").selectOption("plan=free, route=catalog");
      return values(".caption");
    JS
  end

  def test_a_range_is_moved_to_whole_periods_and_says_so
    record_shop
    caption, total = in_page(<<~JS)
      await go({ view: "table", of: "time", from: 0.0503, to: 0.2004 });
      return [await page.locator(".caption").innerText(), await values(".caption")];
    JS

    assert_includes caption, "This is from 0.05 s to 0.2 s."
    assert_equal report(view: :time, from: "50ms", to: "200ms")["total"].values_at("self_ns", "samples"), total
  end

  def test_the_commands_filters_leave_the_rest_out_of_the_page_and_are_named
    record_shop("--label=route=cart", "--class=Item", "--thread=main", "--match=main.rb", "--to=1h")

    assert_equal([{ "main.rb:4" => [3000 * 40, 3000] }], tables({ by: "site" }).map { own_figures(_1) })
    assert_match(/only the thread main, the label route=cart, the class Item, what matches main.rb, the time from/,
                 in_page('return page.locator("header").innerText();'))
  end

  # The workers' collections are far apart, and not at the same times.
  def test_a_range_of_a_forking_server_has_only_what_was_allocated_in_it
    succeed(*run_command, RUBY, "#{WORKLOADS}/server.rb", env: { "REQUESTS" => "600" })
    write_page
    worker = report(*recordings)["processes"].max_by { _1["offset_ns"] }
    cuts = [1, 2, 3].map { ((worker["offset_ns"] + (worker["duration_ns"] * _1 / 4.0)) / 1e9).round(1) }.uniq
    ranges = [nil, *cuts, nil].each_cons(2).map { |from, to| { from:, to: }.compact }
    parts = ranges.map { report(*recordings, view: :allocations, **_1)["total"].values_at("bytes", "objects") }

    assert_equal report(*recordings)["total"].values_at("bytes", "objects"), parts.transpose.map(&:sum)
    assert_equal(parts, tables(*ranges).map { own_figures(_1).values.transpose.map(&:sum) })
  end

  private

  def record_shop(*filters)
    record(SHOP, "--alloc=exact", "--time=wall", ruby: ["-I#{LIB}"])
    write_page(*filters)
  end
end
