# frozen_string_literal: true

require_relative "test_helper"

class ExportTest < SlotlightTest
  EXPORT = [COMMAND, "export", "--format=gc-tsv"].freeze

  def test_gc_tsv_has_three_rows_for_each_collection_with_rubys_own_figures
    result = run_with_api(<<~RUBY)
      GC.start
      GC.disable
      Slotlight.record(output: "out.slot") do
        2.times { GC.start }
        puts GC.count, GC.stat.keys, GC.latest_gc_info.keys
      end
    RUBY
    count, *keys = result.out.split
    header, *rows = table_of("out.slot")

    assert_equal ["type", "tick", *keys], header
    assert_equal %w[start end_mark end_sweep] * 2, rows.map(&:first)
    assert_equal [count, "method"], header.zip(rows.last).to_h.values_at("count", "gc_by")
    assert_in_delta Time.now.to_f, rows.last[1].to_i / 1e6, PATIENCE
  end

  def test_rusage_adds_its_sixteen_columns
    record("GC.start")
    header, *rows = table_of("out.slot", "--rusage")

    assert_equal header.last(16), header.grep(/\Aru_/)
    assert_operator rows.last[header.index("ru_maxrss")].to_i, :>, 5000
  end

  def test_files_share_one_header_and_one_given_twice_counts_once
    record("GC.start\nProcess.wait(fork { GC.start })")
    parts = recordings.map { |file| table_of(file) }

    assert_equal parts[0] + parts[1].drop(1), table_of(*recordings, "out.slot")
  end

  def test_bad_input_leaves_the_output_as_it_was
    record("GC.start")
    before = File.binread(path("out.slot"))
    { %w[out.slot -o out.slot] => /cannot write out.slot: it is a recording/,
      ["out.slot", "main.rb", "-o", write("gc.tsv", "earlier")] => /main.rb: /,
      %w[out.slot --format=xml] => /--format must be pprof, .*not "xml"/ }.each do |arguments, complaint|
      result = execute(*EXPORT, *arguments)

      assert_equal 2, result.status.exitstatus
      assert_one_line complaint, result.err
    end

    assert_equal [before, "earlier"], [File.binread(path("out.slot")), File.read(path("gc.tsv"))]
  end

  private

  def table_of(*arguments) = succeed(*EXPORT, *arguments).out.lines(chomp: true).map { |line| line.split("\t") }
end
