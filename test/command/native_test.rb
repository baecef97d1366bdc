# frozen_string_literal: true

require_relative "../ruby/native_helper"

# Native memory in the report and in the other commands.
class NativeTest < SlotlightTest
  include NativeHelper

  WORK = <<~RUBY
    def keep = Leaky.keep(8000)
    def lose = Leaky.lose(4000)
    def churn = Leaky.churn(6000)
    keep; lose; churn
  RUBY

  def setup
    super
    compile
  end

  def test_a_row_has_the_function_its_library_and_the_line_in_every_mode
    %w[exact sampled light].each do |mode|
      record_leaky(WORK, "--alloc", mode)
      kept = native_rows["keep_entry"]

      assert_equal [path(LIBRARY), "leaky", "main.rb:1", "Object#keep"],
                   kept.values_at("library", "gem", "site", "method")
      assert_blocks 8000, kept["bytes"]
      assert_in_epsilon 1.96 * Math.sqrt(kept["bytes"] * 524_288), kept["bytes_error"], 0.02
    end
  end

  def test_what_is_lost_and_what_was_freed_are_told_from_what_is_kept
    record_leaky(WORK)
    kept, lost, freed = native_rows.values_at("keep_entry", "lose_buffer", "use_scratch")

    assert_equal [0, lost["bytes"], 0, 0],
                 [kept["lost_bytes"], lost["lost_bytes"], freed["bytes"], freed["bytes_error"]]
    assert_blocks 6000, freed["allocated_bytes"]
    assert_match(/MB \+-\d+% is lost.* keep_entry in leaky.so of leaky\n +from main.rb:1  Object#keep\n/m,
                 succeed(COMMAND, "report", "out.slot", "--view", "native").out)
  end

  def test_each_key_names_ruby_or_c_and_gives_the_same_total
    write("gems/wrapper-2.0/lib/wrapper.rb", "def wrapped = Leaky.keep(4000)")
    record_leaky("require './gems/wrapper-2.0/lib/wrapper'\nwrapped")
    wrapper = path("gems/wrapper-2.0/lib/wrapper.rb")
    names = { function: "keep_entry", library: path(LIBRARY), gem: "leaky", site: "#{wrapper}:1", file: wrapper,
              method: "Object#wrapped", thread: "main" }
    answers = names.keys.map { report(view: :native, by: _1) }

    assert_equal(names.values, answers.map { _1.dig("rows", 0, "name") })
    assert_equal 1, answers.map { _1["total"] }.uniq.size
    assert_equal "main.rb:2", native_rows(app: true).dig("keep_entry", "site")
    assert_equal ["keep_entry"], native_rows(match: "^keep_").keys
  end

  def test_a_library_of_no_gem_goes_to_the_gem_that_calls_it
    compile(to: "leaky.so")
    write("gems/wrapper-2.0/lib/wrapper.rb", "def wrapped = Leaky.keep(4000)")
    record("require './leaky'; require './gems/wrapper-2.0/lib/wrapper'; wrapped")

    assert_equal "wrapper", native_rows(by: :gem).keys.first
  end

  def test_a_thread_with_no_ruby_is_charged_to_its_function
    record_leaky("Leaky.keep_in_thread(4000)")

    assert_equal(%w[work_apart work_apart leaky], %i[function method gem].map { native_rows(by: _1).keys.first })
  end

  def test_a_range_has_the_level_at_its_end_and_the_change_over_it
    record_leaky("Leaky.keep(8000); sleep 1.5; Leaky.release(8000); sleep 0.2")
    middle = "#{(report.dig("processes", 0, "duration_ns") / 2e6).round}ms"
    before, after = [{ to: middle }, { from: middle }].map { native_rows(**_1)["keep_entry"] }

    assert_blocks 8000, before["bytes"]
    assert_equal [0, -before["bytes"], before["bytes_error"], 0],
                 after.values_at("bytes", "growth_bytes", "growth_bytes_error", "allocated_bytes")
    assert_equal after["growth_bytes"], native_rows.dig("keep_entry", "growth_bytes")
  end

  def test_a_later_piece_has_what_was_alive_and_does_not_allocate_it_again
    record_leaky("Leaky.keep(8000); sleep 0.05 until Dir.glob('*.slot').size > 2", "--rotate-time=1s")
    whole, last = [recordings, ["out.slot"]].map { native_rows(*_1)["keep_entry"] }

    assert_blocks 8000, whole["bytes"]
    assert_equal [whole["bytes"], whole["bytes"], 0, 0],
                 [whole["allocated_bytes"], *last.values_at("bytes", "allocated_bytes", "growth_bytes")]
  end

  def test_the_tree_and_the_focus_go_from_ruby_into_c
    record_leaky(WORK)
    answer = report(view: :native, focus: "Leaky.keep", tree: true)
    bytes = native_rows.dig("keep_entry", "bytes")

    assert_equal([["Leaky.keep", bytes, 0], ["leaky_keep", bytes, 0], ["keep_entry", bytes, bytes]],
                 answer["tree"].map { _1.values_at("name", "total_bytes", "self_bytes") })
    assert_equal "Object#keep", answer.dig("focus", "callers", 0, "name")
  end

  def test_without_samples_each_command_names_the_option
    record_leaky(WORK, "--native", "off")
    write("budget", "native bytes <= 1 MB")

    assert_match(/\A.*\nwarning: .*--native on\n\z/, succeed(COMMAND, "report", "out.slot", "--view", "native").out)
    [%w[export --format collapsed --view native], %w[diff out.slot --view native],
     %w[check --budget budget]].each do |command, *flags|
      assert_one_line(/--native on/, slotlight(command, "out.slot", *flags).err)
    end
    assert_one_line(/goes with --view native/, slotlight("report", "out.slot", "--by", "library").err)
  end

  def test_a_diff_matches_a_library_across_versions_of_its_gem
    record_leaky("Leaky.keep(2000)")
    File.rename(path("out.slot"), path("before.slot"))
    compile("-O1", to: "gems/leaky-2.0/lib/leaky.so")
    record("require './gems/leaky-2.0/lib/leaky'; Leaky.keep(20_000)")
    %w[function library gem].each do |key|
      diff = succeed(COMMAND, "diff", "before.slot", "out.slot", "--view=native", "--by", key, "--json")
      row = JSON.parse(diff.out)["rows"].first

      assert_equal ["changed", false], row.values_at("status", "within_error")
      assert_blocks 20_000, row["bytes"] + row.dig("before", "bytes")
    end
  end

  def test_a_budget_limits_native_bytes
    record_leaky(WORK)
    write("budget", "native bytes <= 20 MB\nnative bytes <= 1 MB in method use_scratch\n")
    result = slotlight("check", "out.slot", "--budget", "budget")

    assert_equal 1, result.status.exitstatus
    assert_match(/native bytes <= 20 MB.*main.rb:1/m, result.out)
    write("budget", "native bytes <= 300 MB\nnative bytes <= 5 MB in method Object#churn\n")
    succeed(COMMAND, "check", "out.slot", "--budget", "budget")
  end

  def test_top_has_the_total_and_sorts_by_it
    record_leaky(WORK)
    lines = succeed(COMMAND, "top", "out.slot", "--once", "--sort", "native").out.lines

    assert_in_delta report(view: :native).dig("total", "bytes") / 1e6, lines[1][/~([\d.]+) MB native/, 1].to_f, 0.06
    assert_in_delta native_rows.dig("keep_entry", "bytes") / 1e6, lines[4][/([\d.]+) MB  main.rb:1$/, 1].to_f, 0.06
  end

  def test_the_exports_have_the_reports_bytes
    record_leaky(WORK)
    bytes = report(view: :native).dig("total", "bytes")
    export = ->(format, *flags) { succeed(COMMAND, "export", "out.slot", "--format", format, *flags).out }
    speedscope, firefox = %w[speedscope firefox].map { JSON.parse(export[_1, "--view=native"]) }
    curve = JSON.parse(export["chrome"])["traceEvents"].select { _1["name"] == "Native memory" }

    assert_includes export["collapsed", "--view=native"],
                    ";Leaky.keep;leaky_keep;keep_entry #{native_rows.dig("keep_entry", "bytes")}\n"
    assert_equal [bytes] * 3, [speedscope.dig("profiles", 0, "weights").sum, curve.last.dig("args", "bytes"),
                               firefox["threads"].sum { _1.dig("samples", "weight").sum }]
  end
end
