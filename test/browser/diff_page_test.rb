# frozen_string_literal: true

require_relative "page_helper"

class DiffPageTest < SlotlightTest
  include Page

  # The colour at a share of the width, in the row of the top level's callees.
  COLOR = <<~JS
    const colorAt = (share) => page.locator("canvas").evaluate((canvas, x) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const [red, , blue] = copy.getImageData(canvas.width * x, 41, 1, 1).data;
      return red > blue + 30 ? "orange" : blue > red + 30 ? "blue" : "grey";
    }, share);
  JS

  def test_the_graph_shows_what_grew_shrank_and_stayed_and_the_table_has_the_sites
    write_diff({ grows: 1000, stays: 1500, goes: 2000 }, { grows: 4000, stays: 1500, goes: 0 })
    colors, boxes, table, changed = in_page(COLOR + <<~JS)
      await press("Objects");
      const colors = [await colorAt(0.25), await colorAt(0.65), await colorAt(0.9)];
      await page.locator(".flame").focus();
      const boxes = [await pointed()];
      for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight"]) {
        await page.keyboard.press(key);
        boxes.push(await pointed());
      }
      await press("Change");
      return [colors, boxes, await rows(), [await colorAt(0.55), await colorAt(0.65)]];
    JS

    assert_equal [%w[orange grey blue], %w[orange blue]], [colors, changed]
    assert_equal [["All", 4500, 5500, 1000], ["<main>", 4500, 5500, 1000], ["Object#grows", 1000, 4000, 3000],
                  ["Object#stays", 1500, 1500, 0], ["Object#goes", 2000, 0, -2000]], boxes
    assert_equal [["main.rb:3", 3000, 1000, 4000], ["main.rb:4", -2000, 2000, 0]], table
  end

  def test_a_zoom_is_in_the_address_and_a_name_stays_text_on_a_narrow_screen
    name = "</script><b>x</b>"
    write_diff({ name => 10 }, { name => 30 })

    assert_equal [["Object##{name}", 400, 1200, 800], 0, false], in_page(<<~JS)
      await page.setViewportSize({ width: 380, height: 800 });
      await page.locator("canvas").click({ position: { x: 50, y: 50 } });
      await page.reload();
      return [await pointed(), await page.locator("main b").count(),
              await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)];
    JS
  end

  def test_estimates_and_warnings_are_shown
    write_diff({ work: 100_000 }, { work: 900_000 }, "--alloc", "sampled", ending: "exit!(0)")

    assert_match(/before: pid \d+: incomplete.*beyond the error of ±.*same, or within the error/m,
                 in_page('return page.locator("body").innerText();'))
  end

  def test_the_table_has_the_row_with_the_most_objects_however_few_its_bytes
    sites = Array.new(600) { "def big#{_1}(n) = n.times { 'x' * 100_000 }\n" }.join
    [1, 2].each do |times|
      record("#{sites}def small(n) = n.times { Object.new }\n600.times { send(\"big\#{_1}\", #{times}) }\n" \
             "small(#{times * 1500})")
      File.rename(path("out.slot"), path("#{times}.slot"))
    end
    { [] => 601.., %w[--top 5] => 5..5 }.each do |flags, length|
      succeed(COMMAND, "diff", "1.slot", "2.slot", *flags, "-o", "out.html")
      by_bytes, by_objects = in_page('return [await rows(), (await press("Objects"), await rows())];')

      assert_equal ["main.rb:601", 1500], by_objects[0].first(2)
      refute_includes by_bytes.first(500).map(&:first), "main.rb:601"
      [by_bytes, by_objects].each { assert_includes length, _1.size }
    end
  end

  def test_a_search_filters_the_table_and_zooming_out_keeps_it
    write_diff({ grows: 1000, goes: 2000 }, { grows: 4000, goes: 0 })
    moved, none, kept = in_page(<<~JS)
      await page.locator("canvas").click({ position: { x: 50, y: 50 } });
      const search = async (text) => (await page.getByLabel("Search").fill(text), (await rows()).map(([name]) => name));
      const found = [await search("MAIN.rb:2"), [await search("absent"), await page.locator(".empty").innerText()]];
      await search("grows");
      await press("Dark");
      await page.getByText("Zoom out").click();
      await page.getByText("Zoom out").waitFor({ state: "detached" });
      return [...found, [await page.evaluate(() => location.hash), (await rows()).map(([name]) => name)]];
    JS

    assert_equal ["main.rb:3"], moved
    assert_equal [[], "No row matches the search."], none
    assert_equal ["#q=grows&theme=dark", ["main.rb:3"]], kept
  end

  def test_a_narrow_table_keeps_each_rows_error
    write_diff({ work: 100_000 }, { work: 900_000 }, "--alloc", "sampled")
    text, overflow = in_page(<<~JS)
      await page.setViewportSize({ width: 360, height: 800 });
      return page.locator(".table").evaluate((table) => [table.innerText, table.scrollWidth - table.clientWidth]);
    JS

    assert_match(/beyond the error of ±/, text)
    assert_equal 0, overflow
  end

  def test_every_view_has_a_page
    write_diff({ work: 10 }, { work: 30 }, "--time", "wall", "--alloc", "exact", ending: "GC.start; sleep 0.1")
    { gc: "Collections", time: "Time", growth: "Growth" }.each do |view, title|
      succeed(COMMAND, "diff", "0.slot", "1.slot", "--view", view.to_s, "-o", "out.html")

      assert_equal title, in_page('return page.locator("h2").innerText();')
    end
  end

  def test_a_page_of_nothing_says_so
    write_diff({}, {})

    assert_match(/nothing to draw.*No differences/m, in_page('return page.locator("main").innerText();'))
  end

  private

  # Each side gives the objects that each of its methods makes. The later one's lines are one lower.
  def write_diff(before, after, *flags, ending: "")
    [before, after].each_with_index do |counts, side|
      methods = counts.map { |name, count| "Object.define_method(#{name.inspect}) { #{count}.times { Item.new } }\n" }
      calls = counts.keys.map { |name| "__send__(#{name.inspect})\n" }
      record("#{"\n" * side}class Item; end\n#{methods.join}#{calls.join}#{ending}", *flags)
      File.rename(path("out.slot"), path("#{side}.slot"))
    end
    succeed(COMMAND, "diff", "0.slot", "1.slot", "--class", "Item", "-o", "out.html")
  end
end
