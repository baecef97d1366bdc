# frozen_string_literal: true

require_relative "../mono/mono_helper"
require_relative "page_helper"

# What the page says about a film's current frame, and about processes that have no film or snapshot.
class PageFilmTest < MonoTest
  include Page

  # The film plays by a clock that the test moves.
  FILM = <<~JS
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 3_600_000);
    await go({ view: "heap", color: "class", frame: 1 });
    await page.getByText("(1 of ").waitFor();
    const nextFrame = () => page.clock.runFor(300);
  JS

  def test_the_headings_count_the_pages_of_the_current_frame
    full, compacted = record(<<~RUBY, "--heap-map").out.split.map(&:to_i).each_slice(2).to_a
      $items = Array.new(200_000) { Object.new }
      GC.start
      puts GC.count, GC.stat(:heap_allocated_pages)
      $items = $items.each_slice(500).map(&:first)
      GC.compact
      8.times { GC.start }
      puts GC.count, GC.stat(:heap_allocated_pages)
    RUBY
    write_page
    pages = in_page(<<~JS)
      await open("Heap map");
      await page.getByText("end of sweep").waitFor();
      const found = {};
      for (let frame = Number(await page.getByRole("slider").getAttribute("max")) + 1; frame > 0; frame--) {
        await go({ view: "heap", frame });
        const counts = await page.locator(".screen h3 small").allInnerTexts();
        found[(await pointed())[0]] = counts.reduce((sum, text) => sum + parseInt(text.replace(",", "")), 0);
      }
      return found;
    JS

    assert_operator compacted[1], :<, full[1]
    [full, compacted].each { |number, expected| assert_equal expected, pages["GC #{number}, end of sweep"] }
  end

  def test_the_timeline_marks_the_frame
    record("3.times { sleep 0.1; GC.start }; sleep 0.1", "--heap-map")
    write_page
    last = report(view: :gc, timeline: true)["timeline"].last(3).map { _1["start_ns"] }
    marks = in_page(<<~JS)
      await open("Heap map");
      await page.getByText("end of sweep").waitFor();
      const found = [];
      for (let frame = Number(await page.getByRole("slider").getAttribute("max")) + 1; frame > 0; frame--) {
        await go({ view: "heap", frame });
        const [mark, axis] = [await page.getByLabel("Current frame").boundingBox(), await page.locator(".overlay").boundingBox()];
        if ((await pointed())[0].endsWith("start")) found.push((mark.x + mark.width / 2 - axis.x) / axis.width);
      }
      return found;
    JS

    last.map { _1.fdiv(report.dig("processes", 0, "duration_ns")) }.each do |share|
      assert_in_delta share, marks.min_by { (_1 - share).abs }, 0.002
    end
  end

  def test_the_tooltip_follows_the_film_under_a_still_pointer
    record("class Item; end; $items = Array.new(300_000) { Item.new }; GC.start; $items.clear; 2.times { GC.start }",
           "--heap-map")
    write_page
    still, moved = in_page(FILM + <<~JS).transpose
      await press("Play");
      await page.locator(".screen canvas").first().scrollIntoViewIfNeeded();
      const spot = await page.locator(".screen canvas").first().evaluate((canvas) => {
        const { left, top, height } = canvas.getBoundingClientRect();
        return [left + 5, top + height / 2];
      });
      const tooltip = page.getByRole("tooltip");
      do await page.mouse.move(spot[0], (spot[1] += 3));
      while (!(await tooltip.isVisible()));
      const text = async () => ((await tooltip.isVisible()) ? tooltip.innerText() : "");
      const found = [];
      while (await page.getByRole("button", { name: "Pause" }).isVisible()) {
        await nextFrame();
        const still = await text();
        await page.mouse.move(0, 0), await page.mouse.move(...spot);
        found.push([still, await text()]);
      }
      return found;
    JS

    assert_equal moved, still
    assert_operator still.uniq.size, :>, 2
  end

  def test_controls_take_a_click_while_the_film_plays
    record("5.times { GC.start }", "--heap-map")
    write_page

    assert_equal %w[true Tables], in_page(FILM + <<~JS)
      await press("Play");
      const type = page.getByRole("button", { name: "Type" });
      await slowClick(type, nextFrame);
      const isPressed = await type.getAttribute("aria-pressed");
      await slowClick(page.getByRole("link", { name: "Tables" }), nextFrame);
      await page.getByLabel("Group by").waitFor();
      return [isPressed, await page.locator("nav [aria-current]").innerText()];
    JS
  end

  def test_a_process_with_no_film_or_snapshot_says_so_and_shows_no_other
    pids = { "a.slot" => [], "b.slot" => %w[--heap-map --snapshot] }.map do |name, flags|
      record("GC.start; print $$", *flags).out.tap { File.rename(path("out.slot"), path(name)) }
    end
    write_page
    { "Heap map" => ["heap map", "end of sweep"],
      "What holds it" => ["snapshot of the heap", "The heap of pid #{pids[1]}"] }.each do |tab, (what, content)|
      usual, lacking, back = in_page(<<~JS)
        const seen = async () => [await page.locator("option:checked").innerText(), await page.locator("main").innerText()];
        await open(#{tab.to_json});
        await page.getByText(#{content.to_json}).waitFor();
        const found = [await seen()];
        await open("Overview");
        await page.getByLabel("Thread", { exact: true }).waitFor({ state: "attached" });
        await page.getByLabel("Process").selectOption("main.rb, pid #{pids[0]}");
        await open(#{tab.to_json});
        await page.getByText("has no").waitFor();
        found.push(await seen());
        await page.getByLabel("Process").selectOption("main.rb, pid #{pids[1]}");
        return [...found, await seen()];
      JS

      assert_equal ["main.rb, pid #{pids[1]}", "main.rb, pid #{pids[0]} (none)"], [usual[0], lacking[0]]
      assert_includes lacking[1], "Pid #{pids[0]} has no #{what}. Record it with"
      refute_includes lacking[1], content
      assert_equal usual, back
    end
  end

  def test_a_film_that_did_not_fit_is_not_said_to_be_unrecorded
    record("4.times { Process.wait(fork { GC.start }) }; GC.start", "--heap-map")
    write_page

    assert_match(/\APid \d+ has a heap map, but this page has no room for it/,
                 in_page('await go({ view: "heap", process: 4 }); return page.locator(".empty").innerText();'))
  end

  def test_mono_is_not_told_to_record_a_heap_map
    record_mono("Leaks")
    write_page
    text = in_page('await go({ view: "heap" }); return page.locator("main").innerText();')

    [text, slotlight("heapmap", "out.slot", "-o", "frames").err].each do |said|
      assert_match(/has no heap map.*none for mono/i, said)
      refute_includes said, "--heap-map"
    end
  end
end
