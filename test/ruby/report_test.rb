# frozen_string_literal: true

require "zlib"
require_relative "test_helper"

class ReportTest < SlotlightTest
  LEAKY = <<~RUBY
    class Row; end
    class Leaked; end
    class Spike; end
    def load_table = $table = Array.new(60_000) { Row.new }
    def leak = 500.times { $leaked << Leaked.new }
    def spike = Array.new(200_000) { Spike.new }.tap { GC.start }.clear
    def waste = 100.times { "x" * 10_000 }
    $leaked = []
    load_table
    spike
    40.times { leak and waste and GC.start }
  RUBY

  # The second half is partly by time, so the rounds take long enough to outweigh a stall of the machine.
  def test_each_view_answers_its_own_question
    record(LEAKY.sub("leak and waste") { "sleep 0.04 and #{_1}" })
    leaders = %w[allocations live peak growth].map { |view| report(view:, by: :method).dig("rows", 0, "name") }

    assert_equal %w[Object#waste Object#load_table Object#spike Object#leak], leaders
    assert_equal 200_000, objects_of("Spike", view: :peak)
    assert_equal 0, objects_of("Row", view: :growth)
    later_half = (report.dig("processes", 0, "collections") + 1) / 2

    assert_includes 5000..(500 * later_half), objects_of("Leaked", view: :growth)
  end

  def test_the_summary_fits_a_screen_and_leads_with_the_leak
    record(LEAKY)
    lines = slotlight("report", "out.slot").out.lines(chomp: true)

    assert_operator lines.size, :<=, 24
    assert_operator lines.map(&:size).max, :<=, 100
    assert_match(/\A1\. Object#leak keeps growing/, lines[3])
    assert_equal ["   at main.rb:5", "   Next: slotlight report --view growth --app out.slot"], lines[4, 2]
  end

  def test_every_key_gives_the_same_total_and_rows_add_up_to_it
    record(LEAKY)
    %w[allocations live peak lifetimes paths].each do |view|
      totals = %w[class site method file gem thread stack].flat_map do |key|
        result = report(view:, by: key)

        assert_equal [1, view, key], result.values_at("schema", "view", "by")
        sums = %w[objects bytes].map { |field| result["rows"].sum { |row| row[field] } }
        [result["total"].values_at("objects", "bytes"), sums]
      end

      assert_equal 1, totals.uniq.size, view
    end
  end

  def test_sort_top_and_match
    record(LEAKY)

    assert_equal %w[String Spike], tally(by: :class, top: 2).keys
    assert_equal %w[Spike Row], tally(by: :class, top: 2, sort: :objects).keys
    assert_equal({ "Row" => 60_000, "Leaked" => 20_000 }, tally(by: :class, match: "^(Row|Leak)"))
    assert_equal 80_000, report(view: :allocations, by: :class, match: "^(Row|Leak)", top: 1).dig("total", "objects")
    assert_match(/^ +\d+% +2\.4 MB +60,000  Row\nand \d+ more rows/,
                 slotlight(*%w[report out.slot --view live --by class --top 1]).out)
  end

  def test_a_file_given_twice_counts_once
    record("class Item; end\nItem.new")
    FileUtils.cp(path("out.slot"), path("copy.slot"))

    assert_equal 1, objects_of("Item", *recordings)
    assert_warns(/given twice/, *recordings)
  end

  def test_a_cut_file_gives_what_came_before_the_cut
    record(LEAKY)
    whole = File.binread(path("out.slot"))
    counts = [1, 19, 30, whole.size / 2, whole.size - 900, whole.size - 1].map do |size|
      File.binwrite(path("cut.slot"), whole[0, size])

      assert_warns(/incomplete \(cut.slot is cut off/, "cut.slot")
      objects_of("Leaked", "cut.slot")
    end

    assert_equal counts.sort, counts
    assert_equal [0, 20_000], counts.values_at(0, -1)
    assert_includes 1...20_000, counts[-2]
  end

  def test_a_file_that_is_no_recording_gets_one_line
    record("")
    whole = File.binread(path("out.slot"))
    {
      "" => /the file is empty/, "puts 1\n" => /not a Slotlight recording/, Zlib.gzip(whole) => /gunzip/,
      whole.gsub("\r\n", "\n") => /copied as text/,
      whole.sub("\x1A\x01", "\x1A\x02") => /version 2 by a newer Slotlight/
    }.each do |bytes, cause|
      File.binwrite(path("bad.slot"), bytes)

      assert_refused(/bad.slot: .*#{cause}/, "out.slot", "bad.slot")
    end
    assert_refused(/No such file/, "missing\n.slot")
    assert_refused(/the folder empty has no .slot file/, File.dirname(write("empty/notes.txt", "")))
  end

  def test_bad_usage_gets_one_line
    assert_refused(/name a recording/)
    assert_refused(/--view must be one of summary, allocations.*not "leaks"/, "x", "--view", "leaks")
    assert_refused(/--class picks objects/, "x", "--view", "gc", "--class", "String")
    assert_refused(/--by must be/, "x", "--by", "line")
    assert_refused(/--sort must be/, "x", "--sort", "size")
    assert_refused(/--top must be/, "x", "--top", "-1")
    assert_refused(/--match "\(":/, "x", "--match", "(")
    assert_refused(/has no \\d/, "x", "--match", 'rb:\d+')
  end

  def test_the_examples_in_the_help_run
    record("")
    examples = slotlight("report", "--help").out.scan(/^  slotlight (report .*?)  /).flatten

    assert_operator examples.size, :>=, 5
    examples.each { |example| succeed(COMMAND, *example.sub(/\S+\.slot/, "out.slot").split) }
  end

  def test_a_leak_whose_holder_ends_with_the_program_is_growth_and_a_full_cache_is_not
    record(<<~RUBY)
      class Leaked; end
      class Cached; end
      def main
        leaked, cache = [], []
        120.times do |round|
          1000.times { leaked << Leaked.new and cache << Cached.new }
          cache.shift(1000) if round > 4
          GC.start(full_mark: round % 35 == 0)
        end
      end
      Thread.new { main }.join
    RUBY

    assert_equal 0, objects_of("Leaked", view: :live)
    assert_includes 20_000..70_000, objects_of("Leaked", view: :growth)
    assert_equal 0, objects_of("Cached", view: :growth)
  end

  def test_the_summary_of_many_files_names_them_all
    record("4.times { Process.wait(fork { }) }")

    assert_match(/^More: slotlight report --view live out\*\.slot$/, slotlight("report", *recordings).out)
  end

  private

  def assert_refused(cause, *arguments)
    result = slotlight("report", *arguments)

    assert_equal ["", 2], [result.out, result.status.exitstatus]
    assert_one_line cause, result.err
  end
end
