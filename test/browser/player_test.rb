# frozen_string_literal: true

require_relative "../ruby/tracer_helper"
require_relative "browser_helper"

class PlayerTest < TracerTest
  include Browser

  def test_the_page_alone_plays_every_frame_in_order_and_steps_back
    first = run_ours(<<~RUBY).out.to_i
      GC.start
      GC.disable
      print GC.count + 1
      GC::Tracer.start_objspace_recording("film") { 2.times { GC.start } }
    RUBY
    File.write(path("film/color_description.txt"), "</script><b>odd {{script}}\t#000000\n", mode: "a")
    succeed(RUBY, CONVERTER, "film")
    FileUtils.mv(path("film/viewer.html"), path("alone.html"))
    seen, size, legend = browse("alone.html", <<~JS)
      await page.getByText("(1 of 6)").waitFor();
      await page.getByRole("status").evaluate((status) => {
        window.seen = [status.value];
        new MutationObserver(() => seen.at(-1) === status.value || seen.push(status.value)).observe(status, { childList: true, characterData: true, subtree: true });
      });
      await page.getByRole("button", { name: "Play" }).click();
      await page.getByText("(6 of 6)").waitFor();
      await page.getByRole("button", { name: "Play" }).waitFor();
      await page.getByRole("slider").press("ArrowLeft");
      await page.getByText("(5 of 6)").waitFor();
      return [
        await page.evaluate(() => seen),
        await page.getByRole("img").evaluate((image) => `${image.naturalWidth} by ${image.naturalHeight}`),
        await page.getByRole("listitem").evaluateAll((items) => items.map((item) => [item.textContent, item.firstChild.style.backgroundColor])),
      ];
    JS
    frames = [first, first + 1].product(["start", "end of marking", "end of sweep"])
    captions = frames.map.with_index(1) { |(number, phase), place| "GC #{number}, #{phase} (#{place} of 6)" }

    assert_equal [*captions, captions[4]], seen
    assert_includes succeed("pamfile", format("film/ppm/%08d.1.ppm", first + 1)).out, " #{size} "
    assert_equal [["empty slot", "rgb(31, 119, 180)"], ["</script><b>odd {{script}}", "rgb(0, 0, 0)"]],
                 legend.values_at(0, -1)
  end

  def test_a_small_heap_fills_the_window_and_zooms_about_the_pointer
    write("film/color_description.txt", "")
    [15, 30].each_with_index do |pages, phase|
      write("film/ppm/00000007.#{phase}.ppm", "P6\n1638 #{pages}\n255\n#{"a" * 3 * 1638 * pages}")
    end
    succeed(RUBY, CONVERTER, "film")
    [1280, 380].each do |window|
      (width, height), *sizes, (drift, factor) = zoom_in_a_window_of(window)

      assert_includes (window - 60)..window, width
      assert_includes 225..400, height
      assert_equal [[2 * width, 2 * height], [2 * width, 4 * height], [width, 2 * height]], sizes
      assert_in_delta 0, drift, 3
      assert_equal 2, factor
    end
  end

  def test_a_long_film_is_played_from_its_folder_and_a_missing_picture_is_reported
    write("film/color_description.txt", "")
    # Noise, which no PNG can shrink.
    3.times do |phase|
      write("film/ppm/00000007.#{phase}.ppm", "P6\n2000 2000\n255\n".b + Random.new(phase).bytes(12_000_000))
    end

    assert_match(%r{keep png/ beside it}, succeed(RUBY, CONVERTER, "film").out)
    File.delete(path("film/png/00000007.1.ppm.png"))

    assert_operator File.size(path("film/viewer.html")), :<, 20_000
    complaints = firefox? ? [] : ["Failed to load resource: net::ERR_FILE_NOT_FOUND"]
    expected = [2000, "GC 7, end of marking (its picture is missing)", complaints]

    assert_equal expected, browse("film/viewer.html", <<~JS)
      await page.getByText("(1 of 3)").waitFor();
      const width = await page.getByRole("img").evaluate((image) => image.naturalWidth);
      await page.getByRole("slider").press("ArrowRight");
      const caption = await page.getByText("its picture is missing").textContent();
      while (problems.length < #{complaints.size}) await page.waitForTimeout(10);
      await page.goto("about:blank");
      return [width, caption, [...new Set(problems.splice(0))]];
    JS
  end

  private

  # The picture's size at first, zoomed in, at the next frame and fitted again. Then the slots by which a double click
  # moves what is under it, and how much it enlarges.
  def zoom_in_a_window_of(width)
    browse("film/viewer.html", <<~JS)
      await page.setViewportSize({ width: #{width}, height: 800 });
      await page.reload();
      await page.getByText("(1 of 2)").waitFor();
      const box = () => page.getByRole("img").boundingBox();
      const size = () => box().then(({ width, height }) => [width, height].map(Math.round));
      const found = [await size()];
      await page.getByRole("button", { name: "Zoom in" }).click();
      found.push(await size());
      await page.getByRole("slider").press("ArrowRight");
      await page.getByText("(2 of 2)").waitFor();
      found.push(await size());
      await page.keyboard.press("0");
      found.push(await size());
      const slotAt = (x) => box().then((picture) => (1638 * (x - picture.x)) / picture.width);
      const before = await slotAt(300);
      // Firefox does not take the driver's two clicks for a double one.
      if (#{firefox?}) await page.getByRole("main").dispatchEvent("dblclick", { clientX: 300, clientY: 400 });
      else await page.mouse.dblclick(300, 400);
      return [...found, [(await slotAt(300)) - before, (await size())[1] / found[3][1]]];
    JS
  end
end
