# frozen_string_literal: true

require_relative "page_helper"

# Requests, threads and loading on the page.
class PageRequestsTest < SlotlightTest
  include Page

  PROGRAM = <<~RUBY
    require "json"
    class Item; end
    Array.new(2) do
      Thread.new do
        Thread.current.name = "worker"
        3.times { Slotlight.label(route: "<b>show") { 1000.times { Item.new }; sleep 0.05 } }
      end
    end.each(&:join)
  RUBY

  def test_requests_have_a_lane_and_a_table_by_label_has_their_figures
    record(PROGRAM)
    write_page
    lane = in_page(<<~JS)
      const lane = page.locator(".lane", { hasText: "Requests" });
      await lane.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await lane.locator("svg").boundingBox();
      const box = await lane.locator("path[d^=M]").boundingBox();
      await page.mouse.move(Math.min(box.x + box.width / 2, x + width), y + height / 2);
      return [await lane.locator("small").innerText(), await page.locator(".tooltip").innerText()];
    JS

    assert_equal "6", lane[0]
    assert_match(/route=<b>show: \d+ ms/, lane[1])
    assert_equal [240_000, 6000, 6, 40_000], tables({ by: "label", class: "Item" }).first["route=<b>show"]
  end

  def test_threads_of_one_name_stay_apart_with_the_reports_states
    record(PROGRAM, "--time=wall")
    write_page
    shown, labels, lanes, colors = in_page(<<~JS)
      return [await rows('"States by thread"'), await rows('"States by label"'),
              await page.locator(".lane.thin span").allInnerTexts(),
              await page.locator(".timeline .legend i").evaluateAll((all) => all.map((own) => own.style.background))];
    JS
    expected = report(view: :time)["threads"].map { [_1["total_ns"], *_1["state_ns"].values] }

    assert_equal(expected, shown.sort.map { _1.drop(1) })
    assert_equal [["main", "worker #1", "worker #2"]] * 2, [shown.map(&:first).sort, lanes.sort]
    assert_equal(tally(view: :time, by: :label, of: "total_ns"), labels.to_h { _1.first(2) })
    refute_equal colors[0], colors[5]
  end

  def test_holders_of_the_gvl_and_load_times_are_measures_like_the_others
    record("require 'json'\nwaiter = Thread.new {}\ni = 0\ni += 1 while i < 5_000_000\nwaiter.join", "--time=wall")
    write_page
    holders, loading = tables({ of: "gvl", by: "site" }, { of: "requires", by: "gem" })

    refute_empty reported("wait_ns", "samples", view: :gvl)
    assert_equal reported("wait_ns", "samples", view: :gvl), own_figures(holders)
    assert_equal(reported("self_ns", view: :requires, by: :gem), own_figures(loading).transform_values { _1.first(1) })
  end
end
