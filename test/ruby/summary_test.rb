# frozen_string_literal: true

require "shellwords"
require_relative "test_helper"

# What the summary says. test/diagnoses has the programs that try whether it is right.
class SummaryTest < SlotlightTest
  SERVE = %(def serve(objects) = objects.times { "a" * 30 }\n)

  def test_a_healthy_run_opens_with_its_weight_and_says_that_nothing_is_wrong
    resident = record("#{SERVE}serve(6_000_000)\nprint File.read('/proc/self/status')[/VmRSS:\\s*(\\d+)/, 1]").out
    symptom, verdict = slotlight("report", "out.slot").out.lines(chomp: true).values_at(1, 3)

    assert_match(/\Amain.rb: ([\d.]+) MB.*, flat; highest [\d.]+ MB; <?\d+% of the time in GC\z/, symptom)
    assert_in_epsilon resident.to_i * 1024, symptom[/[\d.]+(?= MB)/].to_f * 1e6, 0.1
    assert_equal [[], [], verdict], report.values_at("findings", "warnings", "verdict")
    assert_match(/\ANothing deserves attention: /, verdict)
  end

  def test_a_run_that_only_loads_says_how_long_to_record
    record("%w[json yaml erb optparse net/http time tempfile].each { require _1 }")

    assert_empty report["findings"]
    assert_match(/too short to tell a leak from loading; record for at least \d+/, report["warnings"].join)
  end

  def test_a_program_that_a_binstub_loads_is_not_loading
    write("program.rb", "#{SERVE}$kept = []\ndef keep = $kept << 'k' * 1000\n3000.times { serve(1000) and keep }")
    record("load './program.rb'")

    assert_equal ["growth", "Object#keep"], report["findings"][0].values_at("kind", "method")
    assert_in_epsilon 3000, report["findings"][0]["objects"], 0.1
  end

  def test_workers_share_a_finding_that_has_their_route_and_a_command_that_runs
    record(<<~RUBY)
      #{SERVE}def keep = $kept << "k" * 1000
      2.times do
        fork do
          $kept = []
          3000.times { serve(1000) and Slotlight.label(endpoint: "it's#new") { keep } }
        end
      end
      Process.waitall
    RUBY
    summary = report(*recordings)
    finding, *others = summary["findings"]

    assert_equal [[], "endpoint=it's#new", "main.rb:2", "String", 2],
                 [others, *finding.values_at("label", "app_site", "class", "processes")]
    assert_in_epsilon 6000, finding["objects"], 0.1
    assert_match(/\Amain.rb worker \(2\): .*growing/, summary.dig("symptom", "lines", 0))
    assert_match(/main.rb:2 +Object#keep/, slotlight(*finding["next"].shellsplit.drop(1)).out)
  end

  def test_a_peak_is_named_whether_a_gc_saw_it_or_not
    ["Array.new(120) { 'r' * 1_000_000 }.tap { GC.start }.clear", "'r' * 200_000_000"].each do |export|
      record("#{SERVE}def export = #{export}\nserve(1_500_000)\nexport\nserve(1_500_000)")

      assert_equal([%w[peak Object#export]], report["findings"].map { _1.values_at("kind", "method") })
      assert_includes 100_000_000..210_000_000, report["findings"][0]["bytes"]
    end
  end

  def record_growth_of_older_string(native)
    run_with_api(<<~RUBY)
      #{SERVE}$log = +""
      def note = 100.times { $log << "k" * 1000 }
      Slotlight.record(output: "out.slot", native: #{native}) { 1000.times { serve(4000) and note } }
    RUBY
    report["findings"]
  end

  def test_a_string_from_before_the_recording_is_named_by_the_line_that_grows_it
    finding, *others = record_growth_of_older_string(":on")

    assert_equal [[], "growth", "main.rb:3", "String"], [others, *finding.values_at("kind", "app_site", "class")]
    assert_includes 100_000_000..200_000_000, finding["bytes"]
    assert_match(/main.rb:3 /, slotlight(*finding["next"].shellsplit.drop(1)).out)
  end

  def test_the_growth_view_has_a_string_whose_last_doubling_was_just_before_the_middle
    run_with_api(<<~RUBY)
      #{SERVE}$log = +""
      def note = 100.times { $log << "k" * 1000 }
      require "objspace"
      Slotlight.record(output: "out.slot") do
        rounds = (1..).find { serve(4000) and note and ObjectSpace.memsize_of($log) > 90_000_000 }
        (rounds * 1.1).round.times { |round| serve(4000) and round < rounds * 0.98 and note }
      end
    RUBY

    assert_operator tally(view: :growth, of: "bytes").fetch("main.rb:3"), :>, 45_000_000
  end

  def test_memory_that_is_no_recorded_object_or_block_is_unexplained
    finding, *others = record_growth_of_older_string(":off")

    assert_equal [[], "unexplained"], [others, finding["kind"]]
    assert_includes 70_000_000..130_000_000, finding["bytes"]
  end

  # A job is a small part of the run, however long the child was kept waiting.
  def test_a_job_in_a_child_neither_leaks_nor_hides_the_leak_of_its_parent
    kept = Integer(record(<<~RUBY).out)
      #{SERVE}def keep(bytes) = $kept << "k" * bytes
      def wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      $kept = []
      start = wall
      Process.wait(fork { 500.times { serve(1000) and keep(40_000) } })
      finish = wall + 5 * (wall - start)
      serve(1000) and keep(1000) until $kept.size >= 6000 && wall > finish
      print $kept.size
    RUBY
    findings = report(*recordings)["findings"]

    assert_equal([["growth", "Object#keep", 1]], findings.map { _1.values_at("kind", "method", "processes") })
    assert_in_epsilon kept * 1000, findings[0]["bytes"], 0.15
  end

  def test_a_leak_still_shows_after_the_process_has_idled_and_been_killed
    launcher, pid = record_in_background(<<~RUBY)
      #{SERVE}def keep = $kept << "k" * 1000
      $kept = []
      3000.times { serve(1000) and keep }
      sleep 2
      puts $$
      sleep
    RUBY
    Process.kill(:KILL, pid.to_i)
    finish(launcher)

    assert_equal ["growth", "Object#keep"], report["findings"][0].values_at("kind", "method")
  end

  def test_what_a_filter_keeps_is_not_called_free_of_leaks
    record("#{SERVE}$kept = []\n3000.times { serve(1000) and $kept << 'k' * 1000 }")

    assert_match(/Leaks and peaks are judged only without --from/, report(from: "10ms")["verdict"])
    assert_equal "Nothing that the filters keep deserves attention.", report(class: "Float")["verdict"]
  end
end
