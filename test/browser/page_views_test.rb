# frozen_string_literal: true

require_relative "page_helper"

# The page, as it is clicked, searched and dragged.
class PageViewsTest < SlotlightTest
  include Page

  SHOP = <<~RUBY
    require "set"
    class Item; end
    def make(count) = count.times { Item.new }
    def cart = make(3000)
    def catalog = Set[1].each { make(7000) }
    cart
    catalog
  RUBY

  LEAK = <<~RUBY
    $log = []
    def audit
      $log << ("x" * 5000) # the leak
    end
    30.times { 20.times { audit }; GC.start }
  RUBY

  def test_source_is_left_out_unless_asked_for_and_a_later_edit_is_said
    record(LEAK)
    write_page
    panel = in_page('await go({ view: "table", row: "main.rb:3" }); return page.locator(".panel").innerText();')

    assert_match(/slotlight html --source/, panel)
    refute_match(/the leak/,
                 in_page('return page.evaluate(`import("viewer/data.js").then((data) => data.texts.join())`);'))
    write("main.rb", "\n#{LEAK}")

    assert_match(/1 source file changed after the recording began/, write_page("--source").err)
  end

  def test_the_flame_graph_zooms_by_click_and_by_key_and_the_address_keeps_it
    record(SHOP)
    write_page
    clicked, reloaded, back, stepped, out = in_page(<<~JS)
      await go({ view: "flame", unit: "count", class: "Item" });
      const graph = page.getByRole("application");
      await graph.click({ position: { x: (await graph.boundingBox()).width * 0.85, y: 50 } });
      const found = [await pointed()];
      await page.reload();
      found.push(await pointed());
      await page.evaluate(() => history.back());
      await page.getByText("Zoom out").waitFor({ state: "detached" });
      found.push(await pointed());
      for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft", "Enter"]) await graph.press(key);
      found.push([...(await pointed()), await page.getByText("Zoom out").count()]);
      await graph.press("Escape");
      return [...found, await pointed()];
    JS

    assert_equal [["Object#cart", 3000]] * 2, [clicked, reloaded]
    assert_equal ["Object#catalog", 7000, 1], stepped
    assert_equal [["All", 10_000]] * 2, [back, out]
  end

  def test_the_flame_graph_searches_inverts_and_folds_libraries_away
    record(SHOP)
    write_page
    matched, unfolded, folded, inverted, callers = in_page(<<~JS)
      await go({ view: "flame", unit: "count", class: "Item" });
      await page.keyboard.press("/");
      await page.keyboard.type("CART");
      const descend = async (steps) => {
        const names = [];
        for (; steps > 0; steps--) await page.getByRole("application").press("ArrowDown"), names.push((await pointed())[0]);
        return names;
      };
      const found = [await values(".matched"), await descend(3)];
      await page.getByLabel("Only my code").check();
      found.push(await descend(4));
      await page.getByLabel("Invert").check();
      found.push(await descend(3));
      await page.getByRole("application").press("ArrowRight");
      return [...found, await pointed()];
    JS

    assert_equal [3000], matched
    assert_equal ["<main>", "Object#catalog", "Set#each"], unfolded
    assert_equal ["<main>", "Object#catalog", "Object#catalog", "Object#make"], folded
    assert_equal ["Object#make", "Object#make", "Object#catalog"], inverted
    assert_equal ["Object#cart", 3000], callers
  end

  def test_dragging_over_the_timeline_narrows_objects_time_and_collections
    record(<<~RUBY, "--alloc=exact", "--time=wall")
      class Early; end; class Late; end
      def morning = (kept = Array.new(500) { Early.new }; GC.start; sleep 1; GC.start; kept.clear)
      def evening = ($kept = Array.new(800) { Late.new }; GC.start; sleep 1; GC.start)
      morning
      sleep 0.5
      GC.start
      evening
    RUBY
    write_page
    starts = report(view: :gc, timeline: true)["timeline"].map { _1["start_ns"] }
    from, to = [starts[-5] + 1e8, starts[-4] + 1e8].map { _1 / report.dig("processes", 0, "duration_ns") }
    live, collections, time, later, whole = in_page(<<~JS).map { |rows| rows.to_h { [_1[0], _1[1..]] } }
      await go({ view: "table", of: "live", by: "class" });
      const { x, y, width } = await page.locator(".overlay").boundingBox();
      const drag = async (from, to) => {
        await page.mouse.move(x + width * from, y + 9);
        await page.mouse.down();
        await page.mouse.move(x + width * to, y + 9, { steps: 3 });
        await page.mouse.up();
      };
      await drag(#{from}, #{(from + to) / 2});
      const found = [await rows()];
      await drag(#{to}, #{from});
      await press("GC triggers"), await press("Method"), found.push(await rows());
      await press("Time"), found.push(await rows());
      await page.getByLabel("From").clear();
      await page.getByLabel("From").fill("#{(starts[-3] / 1e9) + 0.1}");
      await page.getByLabel("to", { exact: true }).fill("");
      await page.keyboard.press("Enter");
      await press("Allocated"), await press("Class"), found.push(await rows());
      await press("Whole run");
      return [...found, await rows()];
    JS

    assert_equal [500, nil], [live.dig("Early", 1), live["Late"]]
    assert_equal({ "Object#morning" => 1 }, own_figures(collections).transform_values(&:last))
    assert_in_delta starts[-4] - starts[-5] - 1e8, time["Object#morning"][2], 1e8
    assert_equal [nil, nil, 500, 800], [time["Object#evening"], later["Early"], whole["Early"][1], whole["Late"][1]]
  end

  def test_tables_sort_by_any_column_both_ways
    record(SHOP)
    write_page
    falling, rising, named = in_page(<<~JS)
      await go({ view: "table", by: "class" });
      const sort = async (title) => (await page.locator("th").getByRole("button", { name: title }).press("Enter"), rows());
      return [await sort("Objects"), await sort("Objects"), await sort("Class")];
    JS
    counts = tally(by: :class).values.sort

    assert_equal([counts.reverse, counts], [falling, rising].map { _1.transpose[2] })
    assert_equal tally(by: :class).keys.sort, named.map(&:first)
  end

  def test_the_theme_follows_the_system_until_it_is_switched
    skip "Playwright can't change the system's theme in Firefox" if firefox?
    record(SHOP)
    write_page
    light, dark, switched = in_page(<<~JS)
      const ground = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)));
      const found = [await ground()];
      await page.emulateMedia({ colorScheme: "dark" });
      await page.getByRole("button", { name: "Light" }).waitFor();
      found.push(await ground());
      await press("Light");
      await page.reload();
      await page.locator("main").waitFor();
      return [...found, await ground()];
    JS

    assert_operator light, :>, 200
    assert_operator dark, :<, 50
    assert_equal light, switched
  end
end
