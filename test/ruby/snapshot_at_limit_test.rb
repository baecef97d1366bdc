# frozen_string_literal: true

require_relative "cgroup_helper"
require_relative "snapshot_at_helper"

class SnapshotAtLimitTest < SlotlightTest
  include CgroupHelper
  include SnapshotAtHelper

  def test_the_summary_of_a_killed_process_opens_with_the_limit_the_growth_and_the_holder
    result = run_limited(100, "#{export("loop { rows << ('x' * 10_000) }")}serve", "--snapshot-at=55%")
    closeness, growth, taken, held = opening

    assert_equal [9, 1], [result.status.termsig, kills]
    assert_match(/\Amain.rb ended abruptly, last seen at .* with its container at .*% of the limit of 100.0 MB.\z/,
                 closeness)
    assert_includes 55..100, closeness[/container at (\S+) MB/, 1].to_f
    assert_match(/\AIts resident memory (grew from|was) /, growth)
    assert_match(/\AIt took a snapshot at /, taken)
    assert_match(/mostly String, most made at main.rb:1, was held by #{ROWS}\z/o, held)
    assert_includes result.err.gsub(/\s+/, " "), [closeness, growth, taken, held].join(" ")
  end

  def test_of_workers_that_fill_a_container_together_the_bloated_one_takes_it
    result = run_limited(160, <<~RUBY, "--snapshot-at=65%", "--alloc=off")
      #{export}ready, tell = IO.pipe
      others = Array.new(2) { fork { fill($cache = [], 40e6); sleep 2.5; tell.puts; loop { sleep 0.01 } } }
      2.times { ready.gets }
      Process.wait(bloated = fork { serve; sleep 0.3 })
      others.each { Process.kill(:TERM, _1) }
      Process.waitall
      puts bloated
    RUBY
    file = "out-#{result.out.to_i}.slot"

    assert_equal [4, [file]], [recordings.size, recordings.select { snapshots(_1) == 1 }]
    assert_match ROWS, biggest_holder(file)
  end

  def test_where_none_grows_fast_the_biggest_takes_it
    result = run_limited(300, <<~RUBY, "--snapshot-at=25%", "--alloc=off")
      #{PRELUDE}ready, tell = IO.pipe
      biggest = fork { fill($rows = [], 55e6); sleep 0.1; tell.puts; await_snapshot; tell.puts; sleep }
      ready.gets
      fill($cache = [], 45e6)
      ready.gets
      puts biggest
      Process.kill(:TERM, biggest)
      Process.waitall
    RUBY

    assert_equal "$rows → Array", biggest_holder("out-#{result.out.to_i}.slot")
  end

  def test_a_smaller_worker_that_goes_on_filling_it_takes_one_too
    result = run_limited(200, <<~RUBY, "--snapshot-at=60%", "--alloc=off")
      #{PRELUDE}ready, tell = IO.pipe
      grower = fork { ready.gets; fill($rows = [], 60e6); await_snapshot }
      fill($cache = [], 100e6)
      sleep 0.2
      tell.puts
      Process.wait(grower)
      puts grower
    RUBY

    assert_equal "$rows → Array", biggest_holder("out-#{result.out.to_i}.slot")
  end

  def test_it_waits_while_another_process_has_the_turn
    command = limited(200, "puts $$; $stdout.flush; #{export}serve", "-q", "--snapshot-at=60MB")
    File.open(@cgroup) do |turn|
      turn.flock(File::LOCK_EX)
      converse(*command)
      wait_until { flaws.grep(/memory passed --snapshot-at/).any? }
      sleep 0.2

      assert_equal 0, snapshots
    end

    assert_predicate finish(@launched), :success?
    assert_equal [1, []], [snapshots, flaws.grep(/snapshot/)]
  end

  def test_cached_files_do_not_count
    run_limited(100, "File.open('big', 'w') { |file| text = 'x' * 1e6; 80.times { file.write(text); file.fsync } }\n" \
                     "sleep 0.2", "--snapshot-at=60%")

    assert_equal 0, snapshots
  end

  # The snapshot of this heap is a third of its size. The GC has no long list to mark.
  def test_it_takes_under_a_twentieth_of_the_heap_with_the_pages_of_its_file
    result = run_limited(300, <<~RUBY, "--snapshot-at=140MB", "--alloc=off")
      #{PRELUDE}$rows = Array.new(15) { Array.new(1_000_000, $stdout) }
      heap = resident
      $ballast = "x" * (139e6 - heap)
      before = File.read(#{file("memory.usage_in_bytes", "memory.current").dump}).to_i
      $more = "x" * 2e6
      await_snapshot
      p heap, File.read(#{file("memory.max_usage_in_bytes", "memory.peak").dump}).to_i - before - 2e6
    RUBY
    heap_bytes, own_bytes = result.out.lines.map(&:to_f)

    assert_operator File.size(path("out.slot")), :>, heap_bytes / 5
    assert_includes 0..(heap_bytes / 20), own_bytes
  end

  def test_a_summary_with_no_room_for_the_snapshot_says_so_and_is_not_killed
    result = run_limited(100, "#{PRELUDE}1_500_000.times { $list = [$list] }; await_snapshot", "--snapshot-at=65MB",
                         "--alloc=off")

    assert_equal 0, kills
    assert_match(/took a snapshot .* too little room to read it/m, result.err.gsub(/\s+/, " "))
    assert_match(/was held by \$list/, opening[1])
  end

  def test_a_size_that_the_limit_would_never_let_it_reach_is_one_line
    assert_one_line(/not below the container's limit/, run_limited(100, "", "-q", "--snapshot-at=1GB").err)
  end

  def test_a_recording_in_memory_gets_no_snapshot_near_the_limit
    skip "/dev/shm is no tmpfs" unless File.read("/proc/mounts").include?(" /dev/shm tmpfs ")

    Dir.mktmpdir("slotlight-test", "/dev/shm") do |folder|
      assert_one_line(/in a tmpfs/, run_limited(100, "", "-q", "--snapshot-at=80%", "-o", "#{folder}/out.slot").err)
    end
  end

  private

  # The command that records `source` within a limit.
  def limited(megabytes, source, *flags)
    [*in_cgroup(megabytes), COMMAND, "run", "-o", "out.slot", *flags, "--", RUBY, write("main.rb", source)]
  end

  def run_limited(...) = execute(*limited(...))
end
