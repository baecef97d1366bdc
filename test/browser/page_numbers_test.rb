# frozen_string_literal: true

require_relative "../mono/mono_helper"
require_relative "page_helper"

# The page's figures are those of the terminal.
class PageNumbersTest < MonoTest
  include Page

  FORKING = <<~RUBY.freeze
    require "#{WORKLOADS}/request"
    $kept = []
    def work = 40.times { |i| $kept << Workload.request(i) && (i % 4 == 0) && GC.start(full_mark: i % 8 == 0) }
    Process.wait(fork { work })
    Thread.new { Thread.current.name = "helper"; work }.join
  RUBY

  def test_tables_of_objects_agree_with_the_report_by_every_key
    record(FORKING)
    write_page
    queries = [*%w[site method file gem class thread].map { ["allocations", _1, false] },
               *%w[site gem].map { ["live", _1, true] }, *%w[live peak growth].map { [_1, "site", false] }]
    shown = tables(*queries.map do |view, by, app|
      { of: view.sub("allocations", "allocated"), by:, app: app ? 1 : "" }
    end)

    queries.zip(shown) do |(view, by, app), table|
      expected = reported("bytes", "objects", view:, by:, **(app ? { app: } : {}))

      refute_empty expected
      assert_equal expected, own_figures(table), [view, by, app].inspect
    end
  end

  def test_tables_of_time_and_collections_agree_with_the_report
    record(FORKING, "--time=wall")
    write_page
    keys = %w[method site gem]
    *times, own_code, collections = tables(*keys.map { { of: "time", by: _1 } }, { of: "time", app: 1 }, { of: "gc" })

    keys.zip(times) { |by, table| assert_equal reported("self_ns", "samples", "total_ns", view: :time, by:), table, by }
    assert_equal reported("self_ns", "samples", "total_ns", view: :time, app: true), own_code
    assert_equal reported("pause_ns", "collections", view: :gc), own_figures(collections)
  end

  def test_the_overview_states_slotlights_share_of_the_pauses
    record(FORKING, "--heap-map")
    write_page
    own_ns, total_ns = report(*recordings, view: :gc)["pauses"].values_at("own_ns", "total_ns")
    shown = in_page('return page.locator("dt:text-is(\'Of that, in Slotlight\') + dd").innerText();')

    assert_operator own_ns, :>, 0
    assert_in_delta 100.0 * own_ns / total_ns, Float(shown.delete_suffix("%")), 0.051
  end

  def test_filters_narrow_to_a_process_a_thread_and_a_class
    record(FORKING)
    write_page
    child = recordings.index { _1 != "out.slot" }
    of_child, of_helper, of_arrays = in_page(<<~JS).map { |rows| own_figures(rows.to_h { [_1[0], _1[1..]] }) }
      await open("Tables");
      await page.getByLabel("Process").selectOption({ index: #{child + 1} });
      const found = [await rows()];
      await page.getByLabel("Process").selectOption("All processes");
      await page.getByLabel("Thread").selectOption("helper");
      found.push(await rows());
      await press("Class");
      await page.getByRole("link", { name: "Array", exact: true }).click();
      await page.getByRole("button", { name: "Only Array" }).waitFor();
      return [...found, await rows()];
    JS

    assert_equal tally(recordings[child]), of_child.transform_values(&:last)
    assert_equal reported("bytes", "objects", view: :allocations, thread: "helper"), of_helper
    assert_equal reported("bytes", "objects", view: :allocations, thread: "helper", class: "Array"), of_arrays
  end

  def test_a_killed_process_has_its_warning_and_its_last_objects
    execute(*run_command, RUBY, "-e", "class Late; end; GC.start; 700.times { Late.new }; Process.kill(:KILL, $$)")

    assert_match(/warning: .*incomplete/, write_page.err)
    whole, ranged = tables({ by: "class" }, { by: "class", to: 1000 })

    assert_equal 700, whole["Late"][1]
    assert_equal whole, ranged
    assert_equal report["warnings"],
                 in_page('return page.getByLabel("Warnings").getByRole("listitem").allInnerTexts();')
  end

  def test_a_mono_recording_has_its_classes_paths_and_holders
    record_mono("Leaks", flags: %w[--snapshot])
    write_page
    classes, paths = tables({ of: "live", by: "class" }, { by: "path" })
    heap = JSON.parse(succeed(COMMAND, "heap", "out.slot", "--json").out)

    assert_equal reported("bytes", "objects", view: :live, by: :class), classes
    assert_equal reported("bytes", "objects", view: :paths), paths
    assert_equal heap["rows"].map { _1.values_at("name", "retained_bytes", "bytes", "objects") }.sort,
                 in_page('await open("What holds it"); return rows("Classes");').sort
  end

  def test_past_its_size_the_page_prunes_stacks_but_keeps_every_row
    succeed(*run_command, RUBY, "#{WORKLOADS}/many_stacks.rb")
    said = write_page("--max-size=1").err
    sites, own_code = tables({ by: "site" }, { by: "method", app: 1, of: "live" })
    warnings, pruned = in_page(<<~JS)
      await go({ view: "flame", q: "(pruned)" });
      return [await page.getByLabel("Warnings").textContent(), await values(".matched")];
    JS

    assert_includes 500_000..1_000_000, File.size(path("out.html"))
    [said, warnings].each { assert_match(/the middle of [\d,]+ stacks is pruned/, _1) }

    assert_operator pruned[0], :>, 0
    assert_equal reported("bytes", "objects", view: :allocations), own_figures(sites)
    assert_equal reported("bytes", "objects", view: :live, by: :method, app: true), own_figures(own_code)
  end

  def test_a_film_that_is_thinned_to_fit_says_so_and_keeps_its_last_frames_as_they_were
    record("kinds = Array.new(60) { Class.new }; 30.times { $kept = Array.new(50_000) { kinds.sample.new }; GC.start }",
           "--heap-map")
    whole, thinned = [10, 1].map do |megabytes|
      [write_page("--max-size=#{megabytes}").err, in_page(<<~JS)]
        await open("Heap map");
        await page.getByText("end of sweep").waitFor();
        await press("Step back");
        return [await page.locator(".pointed strong").innerText(), await values(".legend")];
      JS
    end

    assert_empty whole[0]
    assert_match(/the page has room for \d+ of the heap map's \d+ frames/, thinned[0])
    assert_operator File.size(path("out.html")), :<, 1_000_000
    assert_equal whole[1], thinned[1]
  end
end
