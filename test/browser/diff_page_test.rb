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
