# frozen_string_literal: true

require_relative "page_helper"

# The page's controls and links lead where they say.
class PageControlsTest < SlotlightTest
  include Page

  SHOP = <<~RUBY
    require "set"
    class Item; end
    def make(count) = count.times { Item.new }
    def make_more = 500.times { Item.new }
    def left = 20.times { Item.new }; def right = 10.times { Item.new }
    def pad = Array.new(300) { "x" * 100 }
    def nap = sleep(0.2)
    Set[1].each { make(3000) }
    make_more; left; right; pad; nap; GC.start
    Thread.new([1, 2], &Set.method(:new)).join
  RUBY

  def test_the_first_click_after_typing_a_time_counts
    record(SHOP)
    write_page
    addresses = in_page(<<~JS)
      await go({ view: "table" });
      const typeAndClick = async (label, text, name) => {
        await page.getByLabel(label, { exact: true }).pressSequentially(text);
        await slowClick(page.getByRole("button", { name, exact: true }));
        return page.evaluate(() => location.hash);
      };
      return [await typeAndClick("From", "0.01", "Class"), await typeAndClick("to", "0.15", "File"),
              await typeAndClick("to", "1", "Whole run")];
    JS

    assert_equal ["#view=table&from=0.01&by=class", "#view=table&from=0.01&to=0.15&by=file", "#view=table&by=file"],
                 addresses
  end

  def test_a_range_that_cannot_be_used_says_why
    record(SHOP)
    write_page
    said = in_page(<<~JS)
      await page.setViewportSize({ width: 380, height: 800 });
      const found = [];
      for (const times of [["0.2", "0.1"], ["0.1", "0.1"], ["", "0"], ["9000", ""], ["1e", ""], ["0.1", "0.2"]]) {
        for (const [at, label] of ["From", "to"].entries()) {
          await page.getByLabel(label, { exact: true }).clear();
          await page.keyboard.type(times[at]);
        }
        found.push((await page.getByRole("alert").allInnerTexts()).join());
      }
      return found;
    JS

    [*[/From must be before To/] * 3, /The run ends at/, /must be a number/, /\A\z/].zip(said) { assert_match(*_1) }
  end

  def test_zooming_out_keeps_a_later_search_and_theme
    record(SHOP)
    write_page

    assert_equal "#view=flame&q=make&theme=dark", in_page(<<~JS)
      await go({ view: "flame" });
      await page.getByRole("application").click({ position: { x: 20, y: 30 } });
      await page.getByLabel("Search").fill("make");
      await press("Dark");
      await page.getByText("Zoom out").click();
      await page.getByText("Zoom out").waitFor({ state: "detached" });
      return page.evaluate(() => location.hash);
    JS
  end

  def test_a_methods_lines_are_its_own_and_a_built_in_has_those_that_call_it
    record(SHOP, "--alloc=exact", "--time=wall")
    write_page
    make, right, repeat, naps = tables({ q: "Object#make", class: "Item" }, { q: "Object#right", class: "Item" },
                                       { q: "String#*" }, { q: "Kernel#sleep", of: "time", by: "site" })
                                .map { |table| table.transform_keys { File.basename(_1) } }

    assert_equal([{ "main.rb:3" => 3000 }, { "main.rb:5" => 10 }, { "main.rb:6" => 300 }],
                 [make, right, repeat].map { |table| table.transform_values { _1[1] } })
    assert_equal({ "main.rb:7" => tally(view: :time, by: :method, of: "total_ns")["Kernel#sleep"] },
                 naps.transform_values(&:last))
  end

  def test_every_box_of_a_flame_graph_leads_to_some_lines
    record(SHOP, "--alloc=exact", "--time=wall")
    write_page
    counts = in_page(<<~JS)
      const links = new Map();
      for (const of of ["allocated", "live", "gc", "time"]) {
        for (const app of ["", "1"]) {
          await go({ view: "flame", of, app, invert: "1" });
          const seen = await page.getByRole("application").evaluate((flame) => {
            const move = (key) => flame.dispatchEvent(new KeyboardEvent("keydown", { key }));
            const found = [];
            for (let depth = 0; depth < 4; depth++) {
              for (let step = 0; step < 30; step++) move("ArrowLeft");
              move("ArrowDown");
              for (let step = 0; step < 30; step++, move("ArrowRight")) found.push(document.querySelector(".pointed a").hash);
            }
            return found;
          });
          for (const hash of seen) links.set(hash, 0);
        }
      }
      for (const hash of links.keys()) {
        await go(hash.slice(1));
        links.set(hash, await page.locator("[aria-label=Rows] tbody tr").count());
      }
      return Object.fromEntries(links);
    JS

    assert(counts.keys.any? { _1.include?("q=Class%23new") || _1.include?("q=String%23*") })
    assert_empty counts.select { |_, count| count.zero? }.keys
  end
end
