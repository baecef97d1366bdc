# frozen_string_literal: true

require_relative "export_helper"

# The formats with a time axis.
class TimelineTest < ReaderTest
  def test_devtools_finds_each_threads_calls_and_states_and_each_collection
    record(SHOP, *EVERYTHING)
    tracks = devtools(export(:chrome)).to_h { [_1["name"], _1] }
    gc = report(view: :gc)

    assert_equal tops("self_ns", view: :time), self_of(tracks.values_at("main", "worker"), 1000)
    assert_equal threads.dig("worker", "state_ns", "blocked"), tracks.dig("worker (state)", "self", "blocked") * 1000
    assert_equal(gc["total"].values_at("collections", "major_collections"),
                 tracks.dig("GC cycles", "counts").then { [_1.values.sum, _1["Major GC"]] })
    assert_equal({ "GC pause" => gc.dig("pauses", "total_ns") }, self_of([tracks["GC pauses"]], 1000))
  end

  def test_cpu_time_is_whole_calls_and_not_a_shred_for_each_sample
    profile(:cpu, "spin(0.3)")
    main = devtools(export(:chrome)).find { _1["name"] == "main" }

    assert_equal tops("self_ns", view: :time), self_of([main], 1000)
    assert_operator main.dig("counts", "Object#spin"), :<=, threads.dig("main", "end_ns") / 5e6
  end

  def test_a_trace_has_each_process_at_its_own_time_with_its_memory
    child = Integer(record("sleep 0.1\nProcess.wait(p(fork { $kept = 'x' * 30_000_000; GC.start }))").out)
    events = JSON.parse(File.read(path(export(:chrome, *recordings))))["traceEvents"].select { _1["pid"] == child }
    memory = events.select { _1["ph"] == "C" }.to_h { [_1["name"], _1.dig("args", "bytes")] }
    major = events.reverse.find { _1["name"] == "Major GC" }

    assert_operator events.map { _1["ts"] }.min, :>=, 100_000
    assert_equal %w[method main.rb:2], major["args"].values_at("reason", "site")
    assert_in_epsilon 30_000_000, memory["Live heap"], 0.01
    assert_operator memory["Resident memory"], :>, 30_000_000
  end

  def test_firefox_finds_the_time_and_marks_each_collection_and_wait
    record(SHOP, *EVERYTHING)
    gc = report(view: :gc)
    firefox(export(:firefox)) do |ask|
      markers = ask.call("thread", "markers", "--thread=t-0")["byType"].to_h { [_1["markerName"], _1] }
      pauses = markers["GC pause"]

      assert_equal tops("self_ns", view: :time), firefox_self(ask, 1e6)
      assert_equal [gc.dig("total", "major_collections"), gc.dig("pauses", "count")],
                   [markers.dig("Major GC", "count"), pauses["count"]]
      assert_in_delta gc.dig("pauses", "total_ns"), pauses["count"] * pauses.dig("durationStats", "avg") * 1e6, 1
      assert_includes markers.dig("Major GC", "topMarkers").map { _1["label"] }, "method at main.rb:14"
      assert_includes markers, "Blocked"
    end
  end

  def test_requests_are_spans_in_both
    record("Array.new(2) { Thread.new { 3.times { Slotlight.label(route: 'show') { sleep 0.02 } } } }.each(&:join)")
    tracks = devtools(export(:chrome)).select { _1["name"].start_with?("Requests") }

    assert_equal [2, 6], [tracks.size, tracks.sum { _1.dig("counts", "route=show") }]
    firefox(export(:firefox)) do |ask|
      requests = ask.call("thread", "markers", "--thread=t-0")["byType"].find { _1["markerName"] == "Request" }

      assert_equal [6, "route=show"], [requests["count"], requests.dig("topMarkers", 0, "label")]
    end
  end

  def test_of_very_many_requests_only_some_are_spans_and_the_slowest_is_one
    record("100_000.times { |i| Slotlight.label(route: 'show') { sleep 0.3 if i == 90_000 } }", "--alloc=off")
    spans = JSON.parse(File.read(path(export(:chrome))))["traceEvents"].select { _1["cat"] == "request" }

    assert_operator spans.size, :<=, 25_000
    assert_operator spans.map { _1["dur"] }.max, :>=, 300_000
    assert_match(/of the 100,000 requests have a span/, @said)
  end

  def test_firefox_weighs_stacks_by_bytes_where_no_time_was_recorded
    record("#{SHOP}Process.wait(fork { $kept = 'x' * 30_000_000 })")
    firefox(export(:firefox, *recordings)) do |ask|
      live = ask.call("counter", "list")["counters"].select { _1["label"] == "Live heap" }

      assert_equal tops("bytes", *recordings, view: :allocations), firefox_self(ask)
      assert_equal 2, live.uniq { _1["pid"] }.size
      assert_in_epsilon 30_000_000, live.map { _1.dig("stats", 0, "value") }.max, 0.01
    end
  end
end
