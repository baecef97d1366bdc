# frozen_string_literal: true

require "fcntl"
require_relative "test_helper"

class RotationTest < SlotlightTest
  # Each round has a thread and a class of its own, whose names the later pieces can drop.
  ROUNDS = <<~RUBY
    class Kept; end; class Lost; end
    $kept = []
    def round(number)
      Thread.new { Slotlight.label(half: number % 2) { 10.times { $kept << Kept.new }; 100.times { Lost.new } } }.join
      Class.new.new
      GC.start(full_mark: number % 5 == 0)
    end
  RUBY

  def test_pieces_in_any_order_merge_into_the_whole
    collections = record(<<~RUBY, "--rotate-size=10kB", "--alloc=exact", "--time=wall").out.to_i
      #{ROUNDS}
      before = GC.count
      600.times { round(_1) }
      print GC.count - before
    RUBY
    files = recordings.shuffle

    assert_operator files.size, :>=, 4
    assert_equal [*(1...files.size).map { format("out.%06d.slot", _1) }, "out.slot"], recordings
    assert_equal({ "Kept" => 6000, "Lost" => 60_000 }, tally(*files, by: :class).slice("Kept", "Lost"))
    assert_equal({ "half=0" => 3000, "half=1" => 3000 }, tally(*files, view: :live, class: "Kept", by: :label))
    assert_equal 600, tally(*files, class: "Kept", by: :thread).size
    assert_equal collections, report(*files, view: :gc, match: "main.rb:[456]$").dig("total", "collections")
    assert_equal [[], [true], "growth"],
                 [flaws(*files), completeness(*files), report(*files).dig("findings", 0, "kind")]
  end

  def test_each_piece_opens_alone_with_its_own_part_and_all_that_is_alive
    record("#{ROUNDS}600.times { round(_1) }", "--rotate-size=10kB", "--alloc=exact", "--time=wall", "--snapshot")
    kept = 0
    recordings.each.with_index(1) do |piece, number|
      kept += objects_of("Kept", piece)

      assert_equal kept, objects_of("Kept", piece, view: :live), piece
      assert_equal(["this is only piece #{number} of its recording"], flaws(piece).map { _1[/this[^,]*/] })
      assert_empty tally(piece, view: :live, class: "Kept").keys - ["main.rb:4"]
    end

    assert_equal 6000, kept
    [["processes", 0, "duration_ns"], %w[time total samples]].each do |field|
      assert_equal(report(*recordings).dig(*field), recordings.sum { report(_1).dig(*field) })
    end
    assert_match(/\$kept/, succeed(COMMAND, "heap", "out.slot", "--why", "Kept").out)
  end

  def test_a_later_piece_has_the_gc_statistics_of_the_whole
    record("#{ROUNDS}300.times { round(_1) }", "--rotate-size=10kB")
    alone, joined = [["out.slot"], recordings].map { report(*_1, view: :gc, timeline: true)["timeline"].last }

    assert_operator recordings.size, :>, 1
    assert_equal joined.slice("statistics", "changes", "site"), alone.slice("statistics", "changes", "site")
  end

  def test_a_killed_process_keeps_its_last_counts_through_rotations
    execute(*run_command("--rotate-size=10kB"), RUBY, write("main.rb", <<~RUBY))
      #{ROUNDS}
      300.times { round(_1) }
      77.times { Lost.new }
      Process.kill(:KILL, $$)
    RUBY

    assert_equal 30_077, objects_of("Lost", *recordings)
    assert_equal(30_077, recordings.sum { objects_of("Lost", _1) })
    assert_warns(/incomplete/, *recordings)
  end

  def test_a_gap_is_said_and_what_is_alive_is_counted_once
    record("#{ROUNDS}600.times { round(_1) }", "--rotate-size=10kB")
    File.delete(path(recordings[1]))

    assert_warns(/there is a gap after piece 1;/, *recordings)
    assert_equal 6000, objects_of("Kept", *recordings, view: :live)
    assert_equal objects_of("Kept", *recordings.drop(1), view: :peak), objects_of("Kept", *recordings, view: :peak)
  end

  def test_it_rotates_by_time_also_with_no_gc
    record(<<~RUBY, "--rotate-time=1s", "--time=wall")
      GC.disable
      sleep 0.01 until File.exist?("out.000002.slot")
    RUBY

    recordings.first(2).each { assert_operator report(_1).dig("processes", 0, "duration_ns"), :>=, 1e9 }
  end

  def test_the_cap_holds_over_workers_that_come_and_go_and_spares_other_files
    others = { "out.slot.txt" => "\x89SLOT\r\n\x1a", "out2.slot" => "\x89SLOT\r\n\x1a", "out-7.slot" => "notes" }
    others.each { |name, text| write(name, text) }
    largest = record(<<~RUBY, "--max-disk=3MB").out.to_i
      #{ROUNDS}
      sizes = Queue.new
      Thread.new { loop { sizes << Dir.glob("out*.slot").sum { File.size?(_1).to_i }; sleep 0.01 } }
      4.times { Array.new(2) { fork { 1500.times { |number| round(number) } } }.each { Process.wait(_1) } }
      print Array.new(sizes.size) { sizes.pop }.max
    RUBY
    ours = recordings - others.keys

    assert_includes 1_500_000..3_000_000, largest
    assert_equal(others.values.map(&:b), others.keys.map { File.binread(path(_1)) })
    assert_operator report(*ours)["processes"].size, :<, 9
    assert_equal 15_000, objects_of("Kept", ours.grep(/\Aout-\d+\.slot/).max_by { File.mtime(path(_1)) }, view: :live)
  end

  def test_the_cap_deletes_the_piece_that_a_killed_worker_had_only_begun
    opening = "\x89SLOT\r\n\x1a#{"." * 2_000_000}"
    %w[other.slot.next out-7.slot.next out-9.slot.next].each { write(_1, opening) }
    write("out-8.slot.next", "notes")
    File.open(path("out-9.slot.next"), "r+") do |in_rotation|
      in_rotation.fcntl(Fcntl::F_SETLK, [Fcntl::F_WRLCK].pack("s!x62"))
      record("GC.start", "--max-disk=1MB")
    end

    assert_equal %w[other.slot.next out-8.slot.next out-9.slot.next], Dir.glob("*.next", base: @dir)
    assert_empty flaws
  end

  def test_the_summary_is_of_all_pieces
    result = succeed(COMMAND, "run", "--rotate-size=10kB", "-o", "out.slot", "--top=0", "--report=out.txt", RUBY,
                     write("main.rb", "#{ROUNDS}300.times { round(_1) }"))

    [result.err, File.read(path("out.txt"))].each do |text|
      assert_match(/ 3\d\d GCs/, text)
      refute_match(/warning/, text)
    end
  end

  def test_a_device_is_never_rotated
    File.symlink(File::NULL, path("out.slot"))
    record("#{ROUNDS}300.times { round(_1) }", "--rotate-size=10kB")

    assert_equal [["out.slot"], true], [recordings, File.symlink?(path("out.slot"))]
  end

  def test_the_cap_of_a_recording_deletes_no_snapshot_of_another_name
    write("heap-1.slot", "\x89SLOT\r\n\x1a#{"." * 2_000_000}")
    record('Slotlight.snapshot("heap.slot")', "--max-disk=1MB")

    assert_equal %w[heap-1.slot heap.slot], recordings.grep(/heap/)
  end

  def test_what_cannot_be_done_is_said
    %w[--rotate-size=big --rotate-time=1w --max-disk=1kB].each do |flag|
      assert_one_line(/#{flag[/[^=]*/]} must be a (size|time) such as/, slotlight("run", flag, "true").err)
    end
    record("GC.start", "--heap-map", "--max-disk=1G")

    assert_warns(/can have no heap map/)
  end
end
