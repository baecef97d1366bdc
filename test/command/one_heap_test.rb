# frozen_string_literal: true

require_relative "../ruby/test_helper"

# heap, heapmap and the heapsnapshot export show one process of a folder, and one stretch of its time.
class OneHeapTest < SlotlightTest
  # A worker that begins late. Its snapshots have 10 and then 30 Item.
  WORKER = <<~RUBY
    class Item; end
    def work(counts) = Process.wait(fork { $kept = []; counts.each { |n| n.times { $kept << Item.new }; Slotlight.snapshot }; puts $$ })
    sleep 0.3
    work([10, 20])
  RUBY

  def test_a_folder_stands_for_its_one_process_with_a_snapshot
    record(WORKER)

    assert_equal [30, 10], [items("."), items(".", "--at", "1")]
    assert_equal 20, items(".", "--since", "1")
    assert_equal 30, heap_json(".", "--class", "Item").dig("total", "objects")
  end

  def test_pid_picks_among_processes_with_snapshots
    first, second = record("#{WORKER}work([7])").out.split

    assert_refusal(/2 recordings have a snapshot.*pid #{first} in/, "heap", ".")
    assert_equal([30, 7], [first, second].map { items(".", "--pid", _1) })
    assert_equal 20, items(".", "--pid", first, "--since", ".")
    assert_equal succeed(COMMAND, "export", "out-#{second}.slot", "--format=heapsnapshot").out,
                 succeed(COMMAND, "export", ".", "--pid", second, "--format=heapsnapshot").out
    assert_refusal(/--pid 1 is in none/, "heap", ".", "--pid", "1")
  end

  def test_a_range_picks_a_snapshot_on_the_clock_of_the_whole_run
    record(WORKER.sub("Slotlight.snapshot", "Slotlight.snapshot; sleep 0.3"))
    worker = recordings.first
    offset_ns = report(".")["processes"].map { _1["offset_ns"] }.max
    between = "#{((offset_ns + heap_json(worker, "--at", "1")["time_ns"]) / 1e6) + 100}ms"

    assert_equal [10, 30], [items(".", "--to", between), items(".", "--from", between)]
    assert_refusal(/snapshot 2 is at .* not in that time/, "heap", ".", "--to", between, "--at", "2")
    assert_refusal(/none of these 2 recordings has a snapshot in that time/, "heap", ".", "--to", "200ms")
    assert_refusal(/no snapshot in that time; its first is at/, "heap", worker, "--from", "1d")
  end

  def test_a_filter_that_cannot_apply_gets_one_line
    record("require 'objspace'; File.open('dump.json', 'w') { ObjectSpace.dump_all(output: _1) }", "--snapshot",
           "--heap-map")
    [%w[heap], %w[heapmap -o frames], %w[export --format=heapsnapshot]].each do |command|
      filters = %w[--thread=main --label=a=b --match=x] + (command == %w[heap] ? [] : %w[--class=String])

      filters.each { assert_refusal(/#{_1[/[^=]*/]} can't narrow/, *command, ".", _1) }
    end
    %w[--pid=1 --to=1s].each { assert_refusal(/a dump has no pid or time/, "heap", "dump.json", _1) }
  end

  def test_a_range_picks_frames_of_the_process_that_has_a_heap_map
    record("2.times { sleep 0.3; GC.start }", "--heap-map")
    File.rename(path("out.slot"), path("map.slot"))
    record("1")
    all = frames(".")
    starts = report("map.slot", view: :gc, timeline: true)["timeline"].map { _1["start_ns"] }
    cut = "#{(starts.last / 1e6) - 100}ms"
    early = frames(".", "--to", cut)
    late = frames(".", "--from", cut)

    assert_equal [all, 6], [early + late, late.size]
    assert_refusal(/no frame in that time/, "heapmap", "map.slot", "-o", "frames", "--from", "1d")
  end

  def test_drawing_again_replaces_the_earlier_frames_and_no_other_file
    record("9.times { GC.start }", "--heap-map")
    frames("out.slot", "--format=png")
    others = %w[notes.txt 99999999.0.ppm].each { write("frames/#{_1}", "mine") }
    record("GC.start", "--heap-map")
    result = succeed(COMMAND, "heapmap", "out.slot", "--format=ppm", "-o", "frames")

    assert_equal result.out[/Frames written: (\d+)/, 1].to_i, (Dir.children(path("frames")) - others).size - 1
    assert_equal(%w[mine mine], others.map { File.read(path("frames/#{_1}")) })
    assert_one_line(/named like frames/, result.err)
  end

  def test_a_file_of_somebody_elses_is_not_overwritten
    record("GC.start", "--heap-map")
    [frames("out.slot").first, "legend.svg"].each_with_index do |name, index|
      write("other#{index}/#{name}", "mine")

      assert_refusal(/#{name} is not from slotlight heapmap/, "heapmap", "out.slot", "--format=ppm", "-o",
                     "other#{index}")
      assert_equal [name], Dir.children(path("other#{index}"))
    end
  end

  private

  def heap_json(*arguments) = JSON.parse(succeed(COMMAND, "heap", *arguments, "--json").out)

  def items(*arguments) = heap_json(*arguments, "--why", "Item").dig("total", "objects")

  def frames(*arguments)
    succeed(COMMAND, "heapmap", "--format=ppm", *arguments, "-o", "frames")
    Dir.children(path("frames")).sort - ["legend.svg"]
  end

  def assert_refusal(pattern, *arguments)
    result = slotlight(*arguments)

    assert_equal 2, result.status.exitstatus, result.out
    assert_one_line(pattern, result.err)
  end
end
