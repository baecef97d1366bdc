# frozen_string_literal: true

require_relative "snapshot_at_helper"

class SnapshotAtTest < SlotlightTest
  include SnapshotAtHelper

  # On 3.1 all of YJIT's room is resident from the start.
  SMALL_JITS = JITS.map { _1.empty? ? _1 : [*_1, "--yjit-exec-mem-size=8"] }.freeze

  def test_in_each_mode_one_snapshot_names_the_thread_label_frame_and_variable
    %w[exact sampled light off].zip(SMALL_JITS.cycle) do |mode, jit|
      result = record("#{export("fill(rows, 90e6); sleep 0.1")}serve; p GC.count - COLLECTIONS, GC.enable",
                      "--alloc=#{mode}", "--snapshot-at=60MB", ruby: jit)

      assert_equal ["1\ntrue\n", "", 1], [result.out, result.err, snapshots], mode
      assert_match ROWS, biggest_holder
      assert_empty flaws.grep(/snapshot/)
    end
  end

  def test_the_summary_says_what_held_it_and_which_snapshot_that_is
    record("#{export}serve", "--snapshot-at=60MB", "--snapshot")
    taken, held = opening

    assert_match(/\Amain.rb took a snapshot at .*, with [67]\d\.\d MB resident and \S+ MB in live objects:\z/, taken)
    assert_match(/\A- \d\d\.\d MB, mostly String, most made at main.rb:1, was held by #{ROWS}\z/o, held)
    assert_includes slotlight("report", "out.slot").out, "slotlight heap out.slot --at 1\n"
    assert_equal 2, snapshots
  end

  def test_variables_of_waiting_threads_and_closures_are_named_and_a_global_goes_before_them
    record(<<~RUBY, "--snapshot-at=60MB")
      #{PRELUDE}Plain, Captured, Owned, Shared = Array.new(4) { Class.new }
      class Job
        def run(first, queue, last = [Plain.new]) = (@own = [Owned.new]; shared = [Shared.new]; $all = [[[shared]]]; queue.pop)
        def capture(queue) = (kept = [Captured.new]; block = proc { kept }; queue.pop)
      end
      threads = [Thread.new { Job.new.run(1, Queue.new) }, Thread.new { Job.new.capture(Queue.new) }]
      Thread.pass until threads.all?(&:stop?)
      fill($ballast = [], 70e6)
      await_snapshot
    RUBY

    assert_equal "Thread in Job#run (main.rb:3) → last → Array → Plain", first_holding(why: "Plain")[0]
    assert_equal "Thread in Job#run (main.rb:3) → self → Job → @own → Array → Owned", first_holding(why: "Owned")[0]
    assert_match(/\AThread .*→ kept → Array → Captured\z/, first_holding(why: "Captured")[0])
    assert_match(/\A\$all → /, first_holding(why: "Shared")[0])
  end

  def test_all_that_a_huge_array_holds_is_in_it
    record("#{PRELUDE}class Item; end; $items = Array.new(50_000) { Item.new }; fill($more = [], 70e6); await_snapshot",
           "--snapshot-at=60MB", "--alloc=off")

    assert_equal({ "$items → Array → Item" => 50_000 }, holdings(why: "Item"))
  end

  def test_there_is_none_below_the_size
    record("#{PRELUDE}fill($rows = [], 50e6); sleep 0.2", "--snapshot-at=200MB")

    assert_equal 0, snapshots
    assert_empty flaws.grep(/snapshot/)
  end

  def test_it_is_a_keyword_and_a_variable
    run_with_api("#{export}Slotlight.record(output: 'keyword.slot', snapshot_at: '60MB') { serve }")
    run_with_api("#{export}Slotlight.record(output: 'variable.slot') { serve }",
                 env: { "SLOTLIGHT_SNAPSHOT_AT" => "60MB" })

    %w[keyword.slot variable.slot].each { assert_match ROWS, biggest_holder(_1) }
  end

  def test_a_process_that_sleeps_above_the_size_takes_it_once_ctl_starts_it
    program = idle_ruby
    program.ask("make(1000); $ballast = 'x' * 60_000_000; nil")
    ctl(program.pid, "start", "--snapshot-at", "50MB", "--alloc", "off", "-o", "out.slot")
    wait_until { snapshots == 1 }

    assert_equal [1000, "1000"], [in_heap("Widget", "out.slot"), program.ask("KEPT.size")]
  end

  def test_a_child_that_is_forked_above_the_size_takes_one_only_once_it_has_grown
    record(<<~RUBY, "--snapshot-at=60MB", "--alloc=off")
      #{PRELUDE}fill($rows = [], 70e6)
      await_snapshot
      Process.wait(fork { sleep 0.3 })
      Process.wait(fork { before = GC.count; fill($more = [], 100e6); nil while GC.count == before })
    RUBY

    assert_equal [0, 1, 1], recordings.map { snapshots(_1) }.sort
  end

  def test_an_exception_that_is_being_handled_is_kept
    source = "#{PRELUDE}begin; raise 'planned'; rescue; fill($rows = [], 70e6); await_snapshot; p $!.message; end"

    assert_equal %("planned"\n), record(source, "--snapshot-at=60MB").out
  end

  def test_it_says_so_when_other_ractors_run
    skip "any hook ends the recording at the first Ractor" if VERSION < 3.3
    program = converse(*run_command("--snapshot-at=60MB", "--alloc=off"), RUBY, "-W0", write("main.rb", <<~RUBY))
      #{PRELUDE}Ractor.new { sleep }
      fill($rows = [], 70e6)
      puts $$
      $stdout.flush
      loop { sleep 0.01 }
    RUBY
    wait_until { program_errors.end_with?("\n") }

    assert_one_line(/--snapshot-at takes no snapshot: other Ractors were running/, program_errors)
    assert_equal 1, Process.kill(0, program.pid)
  end

  def test_a_share_of_no_limit_is_one_line_for_all_processes
    result = record("Process.wait(fork { Array.new(1000) { +'' } }); puts :done", "--snapshot-at=80%")
    skip "this machine has a memory limit" if File.binread(path("out.slot")).include?("\fmemory limit\0")

    assert_equal "done\n", result.out
    assert_one_line(/--snapshot-at takes no snapshot: this process has no memory limit/, result.err)
    assert_warns(/no memory limit/)
  end

  def test_other_values_are_refused
    ["0%", "100%", "4294967297%", "%", "1.5GB", "500kB", "80%MB", "-5"].each do |value|
      assert_one_line(/--snapshot-at must be a size such as 800MB, or 1% to 99%/,
                      refusal("run", "--snapshot-at=#{value}", "true"))
    end
  end
end
