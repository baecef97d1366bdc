# frozen_string_literal: true

require_relative "page_helper"

# Recordings and requests of the kinds that break a page.
class PageCasesTest < SlotlightTest
  include Page

  EVERYTHING = %w[--alloc=exact --time=wall --heap-map --snapshot].freeze
  VIEWS = [{ view: "overview" }, { view: "holders" }, { view: "heap", color: "class" },
           *%w[allocated live gc time].product(%w[flame table]).map { |of, view| { view:, of: } },
           { view: "flame", invert: 1 }, { view: "flame", app: 1, from: 0.001, to: 0.002 }].freeze
  # Each as the JSON has it, and as the page shows it.
  ODD_NAMES = ["</script><b>&amp;", 'raw\xFF\xFE', "größe_計測", "表示"]
              .to_h { [_1, _1] }.merge("two\nlines\t\e" => 'two\x0Alines\x09\x1B').freeze

  def test_odd_names_stay_text
    succeed(*run_command(*EVERYTHING), RUBY, "#{PROGRAMS}/cases/odd_names.rb")
    write_page("--source")
    sites, threads = tables({ class: "OddNameItem" }, { class: "OddNameItem", by: "thread" })

    assert_equal reported("bytes", "objects", view: :allocations, class: "OddNameItem"), own_figures(sites)
    assert_equal([300] * 8, threads.values.map { _1[1] })
    by_thread, overview, = texts_of_views([{ view: "table", by: "thread" }, *VIEWS])

    ODD_NAMES.each_value { assert_includes by_thread, _1 }
    # The overview lists threads by their time, and these are so short that some get no sample.
    ODD_NAMES.slice(*reported("samples", view: :time, by: :thread).keys).each_value { assert_includes overview, _1 }
  end

  def test_the_end_of_a_deep_stack_can_be_reached_and_recursion_counts_once
    succeed(*run_command(*EVERYTHING), RUBY, "#{PROGRAMS}/cases/deep_stack.rb")
    write_page
    texts_of_views
    methods, = tables({ class: "DeepLeaf", by: "method" })

    assert_equal [40_000, 1000, 40_000], methods["Object#descend"]
    assert_equal ["Object#descend", 200], in_page(<<~JS)
      await go({ view: "flame", class: "DeepLeaf", unit: "count" });
      const graph = page.getByRole("application");
      await graph.evaluate(async (flame) => {
        while (flame.scrollTop < 4900 * 20) flame.scrollBy(0, 4900 * 20 - flame.scrollTop), await new Promise(requestAnimationFrame);
      });
      await graph.click({ position: { x: 20, y: 30 } });
      return pointed();
    JS
  end

  def test_an_empty_recording_says_which_flag_records_each_view
    record("", "--alloc=off")
    write_page
    _, holders, heap, flame, table, *, time, _, _, _ = texts_of_views

    { "--snapshot" => holders, "--heap-map" => heap, "--alloc exact" => flame,
      "--time wall" => time }.each do |flag, text|
      assert_includes text, "slotlight run #{flag}"
    end
    assert_includes table, "--alloc exact"
  end

  def test_a_thread_with_no_frames_has_its_time
    record("Thread.new(0.3, &Kernel.method(:sleep)).tap { _1.name = 'bare' }.join", "--time=wall")
    write_page
    texts_of_views
    table, = tables({ of: "time", thread: "bare" })

    refute_empty table
    assert_equal reported("self_ns", "samples", "total_ns", view: :time, thread: "bare"), table
  end

  def test_a_recording_that_is_cut_anywhere_gives_a_page
    record("3.times { Array.new(9000) { +'' }; GC.start }", *EVERYTHING)
    whole = File.binread(path("out.slot"))
    [24, whole.size / 9, whole.size / 2].each do |size|
      File.binwrite(path("out.slot"), whole[0, size])

      assert_match(/warning: /, write_page.err)
      texts_of_views
    end
  end

  def test_a_mangled_address_shows_the_usual_view
    record("GC.start", *EVERYTHING)
    write_page
    junk = %w[of unit process from to zoom by row sort color frame theme].to_h { [_1, "__proto__"] }
    texts = texts_of_views(%w[flame table heap holders nowhere].map { junk.merge(view: _1) })

    ["All that was allocated", "Share", "end of sweep", "The heap of pid", "Longest pause"].zip(texts) do |part, text|
      assert_includes text, part
    end
  end

  def test_bad_input_gets_one_line_and_leaves_the_last_page
    record("")
    write("out.html", "earlier")
    { %w[main.rb -o out.html] => /main.rb: the file is empty/, %w[out.slot] => /-o app.html/,
      %w[out.slot -o out.slot] => /it is a recording/, %w[out.slot -o out.html --max-size 0] => /--max-size/,
      %w[out.slot -o no/such.html] => /cannot write/ }.each do |arguments, pattern|
      result = slotlight("html", *arguments)

      assert_equal 2, result.status.exitstatus
      assert_one_line pattern, result.err
    end
    assert_equal "earlier", File.read(path("out.html"))
  end

  def test_the_viewer_is_in_the_page_as_it_is_written_and_is_small
    record("")
    write_page
    succeed(COMMAND, "diff", "out.slot", "out.slot", "-o", "diff.html")
    files = Dir.glob("#{ROOT}/viewer/*")
    carried = %w[out.html diff.html].map { |page| files.select { File.binread(path(page)).include?(File.binread(_1)) } }

    assert_empty files - carried.flatten
    carried.each { |own| assert_operator own.sum { File.size(_1) }, :<, 150_000 }
  end

  private

  # Each view is drawn on a narrow screen, which it must fit, and must have made no element of a name.
  def texts_of_views(views = VIEWS)
    in_page(<<~JS)
      await page.setViewportSize({ width: 380, height: 800 });
      const texts = [];
      for (const state of #{views.to_json}) {
        await go(state);
        await page.getByText("Opening the film").waitFor({ state: "detached" });
        await showAllRows();
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) throw new Error(`${state.view} is too wide`);
        if (await page.locator("main b:not(.tree b), main script").count()) throw new Error("a name became markup");
        const text = await page.locator("main").innerText();
        if (/NaN|undefined|Infinity/.test(text.replaceAll("undefined_", ""))) throw new Error(text);
        texts.push(text);
      }
      return texts;
    JS
  end
end
