# frozen_string_literal: true

require_relative "page_helper"
require_relative "../ruby/heap_helper"

# The page's views of the heap itself: its film, and what holds it.
class PageHeapTest < SlotlightTest
  include HeapHelper
  include Page

  def test_the_film_plays_steps_and_scrubs_with_the_slots_of_each_class
    first = record(<<~RUBY, "--heap-map").out.to_i
      class Item; end
      GC.disable
      GC.start
      print GC.count + 1
      $items = Array.new(30_000) { Item.new }
      GC.start
      $items.fill(nil, 10_000)
      GC.start
      exit!(!!$stdout.flush)
    RUBY
    write_page
    seen, last, marked, swept, hovered = in_page(<<~JS)
      await go({ view: "heap", color: "class" });
      await page.getByText("GC #{first + 1}, end of sweep").waitFor();
      const items = () => page.getByLabel("Legend").locator(".swatch", { hasText: "Item" }).locator("data").getAttribute("value");
      const seen = [];
      await page.exposeFunction("note", (text) => seen.at(-1) === text || seen.push(text));
      await page.getByRole("status").evaluate((status) => new MutationObserver(() => note(status.firstChild.textContent)).observe(status, { childList: true }));
      await press("Play");
      await page.getByRole("button", { name: "Play" }).waitFor();
      const found = [[...seen], await items()];
      await press("Step back"), found.push(await items());
      for (const key of ["ArrowLeft", "ArrowLeft"]) await page.getByRole("slider").press(key);
      found.push(await items());
      const spot = await page.locator(".screen canvas").first().evaluate((canvas) => {
        const ink = [...document.querySelectorAll(".legend .swatch")].find((key) => key.textContent.startsWith("Item")).firstChild.style.backgroundColor;
        const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const isItem = (at) => `rgb(${data.slice(4 * at, 4 * at + 3).join(", ")})` === ink;
        let at = width;
        while (![-1, 0, 1, -width, width].every((step) => isItem(at + step))) at++;
        const scale = canvas.clientWidth / width;
        return { x: ((at % width) + 0.5) * scale, y: (Math.floor(at / width) + 0.5) * scale };
      });
      await page.locator(".screen canvas").first().hover({ position: spot });
      return [...found, await page.getByRole("tooltip").innerText()];
    JS
    frames = [first, first + 1].product(["start", "end of marking", "end of sweep"])

    assert_equal(frames.map { |number, phase| "GC #{number}, #{phase}" }, seen.last(6))
    assert_equal [400_000, 400_000, 1_200_000], [last, marked, swept].map(&:to_i)
    assert_match(/\AItem\nT_OBJECT, young\n40 bytes\z/, hovered)
  end

  def test_the_tree_of_holders_unfolds_to_the_reports_branches
    succeed(*run_command("--snapshot"), RUBY, "#{PROGRAMS}/leaks.rb")
    write_page
    tree = JSON.parse(succeed(COMMAND, "heap", "out.slot", "--json").out)["tree"]
    branch = tree.find { _1["variable"] == "@subscribers" }

    assert_equal [false, branch["retained_bytes"].to_s], in_page(<<~JS)
      await page.keyboard.press("5");
      const branch = page.locator(".tree summary", { hasText: "@subscribers" });
      const parent = page.locator(".tree summary", { hasText: "Events" });
      if (await branch.isVisible()) await parent.click();
      const wasShown = await branch.isVisible();
      await parent.press("Enter");
      await branch.waitFor();
      return [wasShown, await branch.locator("data").getAttribute("value")];
    JS
  end

  def test_a_branch_with_parts_has_an_arrow_open_or_closed
    succeed(*run_command("--snapshot"), RUBY, "#{PROGRAMS}/leaks.rb")
    write_page

    assert_equal [['"▸"'], ['"▾"'], ['""']], in_page(<<~JS)
      await go({ view: "holders" });
      const arrows = (rows) => page.locator(rows).evaluateAll((all) => [...new Set(all.map((row) => getComputedStyle(row, "::before").content))]);
      await page.locator(".tree > details:not([open]) > summary").first().click();
      return [await arrows(".tree details:not([open]) > summary"), await arrows(".tree [open] > summary"), await arrows(".tree .leaf")];
    JS
  end

  def test_every_class_links_to_its_own_paths_as_why_has_them
    record(<<~RUBY, "--snapshot")
      class Box; def initialize(size) = @text = "x" * size; end
      class BoxSet; def initialize = @box = Box.new(20_000_000); end
      400.times { Object.const_set("FILLER\#{_1}", Array.new(50) { +"" }) }
      40.times { |n| Object.const_set("BOXES\#{n}", Array.new(2) { Box.new(n * 100) }) }
      $set = BoxSet.new
    RUBY
    write_page
    shown, hint = in_page(<<~JS)
      await go({ view: "holders" });
      await rows("Classes");
      const links = page.locator("table[aria-label=Classes] a");
      const shown = {};
      for (const [name, href] of await links.evaluateAll((all) => all.map((link) => [link.textContent, link.hash]))) {
        await go(href.slice(1));
        shown[name] = await rows("Paths");
      }
      await press("Show all classes");
      await page.getByRole("searchbox").fill("bo");
      await links.getByText("Box", { exact: true }).click();
      await page.getByRole("heading", { name: "How Box objects are held" }).waitFor();
      return [shown, await page.locator(".paths .hint").innerText()];
    JS

    assert_equal heap(top: 0)["rows"].map { _1["name"] }.sort, shown.keys.sort
    assert_empty(shown.select { |_, rows| rows.empty? })
    %w[Box BoxSet Array Hash].each do |name|
      expected = heap(why: name)["rows"].map { _1.values_at("name", "retained_bytes", "bytes", "objects") }

      assert_equal expected.first([shown[name].size, 25].max), shown[name]
    end
    assert_match(/of 41 paths that retain the most/, hint)
  end

  def test_a_path_has_the_keys_of_its_own_class_as_text
    record(<<~RUBY, "--snapshot", "--snapshot-strings")
      class Box; end
      $held = (1..30).to_h { [_1, ["x" * 100_000]] }.merge("</script><b>key" => [Box.new])
    RUBY
    write_page
    shown = in_page(<<~JS)
      await go({ view: "holders" });
      await page.getByRole("searchbox").fill("bo");
      await page.locator("table[aria-label=Classes] a").getByText("Box", { exact: true }).click();
      await page.getByRole("heading", { name: "How Box objects are held" }).waitFor();
      return rows("Paths");
    JS

    assert_equal ['$held → Hash → ["</script><b>key"] → Array → Box'], shown.map(&:first)
  end
end
