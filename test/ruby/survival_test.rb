# frozen_string_literal: true

require_relative "test_helper"

# Kills, full disks and other things that happen to a recording in production.
class SurvivalTest < SlotlightTest
  BUSY = <<~'RUBY'
    class Item; end
    3000.times { |i| eval('20.times { Item.new }', nil, "#{'long' * 30}#{i}.rb") }
    puts :done
  RUBY

  def test_an_idle_process_that_is_killed_has_every_count
    launcher, pid = record_in_background("class Item; end\n123_456.times { Item.new }\nputs $$\nsleep")

    assert_equal 123_456, objects_of("Item")
    assert_warns(/still running/)
    kill(launcher, pid)

    assert_equal 123_456, objects_of("Item")
    assert_equal [false], completeness
    assert_warns(/incomplete \(ended by a kill/)
  end

  def test_a_busy_process_that_is_killed_has_the_counts_up_to_the_kill
    launcher, pid = record_in_background(<<~RUBY)
      class Item; end
      progress = File.open("progress", "w")
      1.step { |round| 1000.times { Item.new }; progress.pwrite(round.to_s, 0); puts $$ if round == 300 }
    RUBY
    kill(launcher, pid)
    rounds = File.read(path("progress")).to_i

    assert_includes (rounds * 1000)..((rounds + 1) * 1000), objects_of("Item")
  end

  def test_a_leak_of_big_strings_shows_at_its_real_size_after_a_kill
    kill(*record_in_background("$kept = []\nSEED = 'x'\n150.times { $kept << SEED * 2_000_000 }\nputs $$\nsleep"))
    live = report(view: :live, class: "String")["rows"].first

    assert_in_epsilon 300_000_000, tally(class: "String", of: "bytes")["main.rb:4"], 0.001
    assert_operator live["objects"], :>, 100
    assert_in_epsilon 2_000_000, live["bytes"] / live["objects"], 0.001
  end

  def test_big_strings_show_though_no_collection_has_run
    kill(*record_in_background("GC.disable\n$kept = Array.new(3) { 'x' * 2_000_000 }\nputs $$\nsleep"))

    assert_in_epsilon 6_000_000, tally(class: "String", of: "bytes")["main.rb:3"], 0.001
  end

  def test_a_hash_that_grows_shows_after_a_kill
    kill(*record_in_background(<<~RUBY))
      $table = {}
      24.times { |i| 50_000.times { |n| $table[i * 50_000 + n] = n } and GC.start }
      puts $$
      sleep
    RUBY

    assert_operator tally(view: :live, class: "Hash", of: "bytes")["main.rb:2"], :>, 10_000_000
    assert_equal "main.rb:3", report(view: :growth).dig("rows", 0, "name")
  end

  def test_a_buffer_that_grew_twice_is_not_taken_for_the_holder_of_a_leak
    record(<<~RUBY)
      $kept = []
      $buffer = "." * 100
      24.times do |round|
        $kept.concat(Array.new(500) { Object.new })
        $buffer << ("." * 3_000_000) if [14, 20].include?(round)
        GC.start
        100_000.times { "garbage" }
      end
    RUBY

    assert_equal %w[main.rb:4], tally(view: :growth).keys - %w[main.rb:1]
  end

  [nil, "1"].each do |killed|
    define_method(:"test_growth_finds_the_leak_in_#{killed ? "killed" : "stopped"}_workers") do
      # A finding of growth takes five GCs in one worker, and half of the workload may give only four.
      succeed(*run_command, RUBY, "#{WORKLOADS}/server.rb", env: { "KILL" => killed })
      workers = recordings - ["out.slot"]

      assert_equal [!killed] * 2, completeness(*workers)
      [workers, *workers].each do |files|
        assert_equal "Audit.record", report(*files, view: :growth, by: :method).dig("rows", 0, "name")
      end
      assert_equal %w[growth Audit.record], report(*workers).dig("findings", 0).values_at("kind", "method")
    end
  end

  def test_an_unwritable_path_leaves_the_program_running
    File.mkfifo(path("pipe"))
    { "pipe/out.slot" => /Not a directory/, "/dev/full" => /No space left/, "." => /Is a directory/,
      "pipe" => /not a regular file/ }.each do |output, cause|
      result = slotlight("run", "-o", output, "--", RUBY, "-e", "Process.wait(fork { Object.new }); puts :done; exit 3")

      assert_equal ["done\n", 3], [result.out, result.status.exitstatus]
      assert_one_line(/cannot write .*#{cause}/, result.err)
    end
  end

  def test_a_limit_on_file_size_stops_the_recording_and_not_the_program
    assert_stops_early(/File too large/, record(BUSY, rlimit_fsize: 200_000))
  end

  def test_a_disk_that_fills_stops_the_recording_and_not_the_program
    Dir.mkdir(path("small"))
    mount = "mount -t tmpfs -o size=200k none small"
    can_mount = execute("unshare", "-rm", "sh", "-c", mount).status.success?
    skip "no user namespace to mount a small disk in" unless can_mount
    write("main.rb", BUSY)
    script = "#{mount} && \"$0\" run -q -o small/out.slot -- \"$1\" main.rb && cp small/out.slot ."

    assert_stops_early(/No space left/, succeed("unshare", "-rm", "sh", "-c", script, COMMAND, RUBY))
  end

  def test_truncating_the_file_under_the_program_does_not_kill_it
    result = record("File.truncate('out.slot', 0)\n#{BUSY}")

    assert_equal "done\n", result.out
    assert_one_line(/recording stopped early: the file was truncated/, result.err)
  end

  def test_a_daemon_that_closes_every_descriptor_keeps_its_files_and_its_recording
    record(<<~RUBY)
      ours = Dir.glob("/proc/self/fd/*").find { |fd| File.identical?(fd, "out.slot") }
      $mine = IO.for_fd(File.basename(ours).to_i).reopen(File.open("mine", "w"))
      #{BUSY}
      $mine.syswrite("mine")
    RUBY

    assert_equal "mine", File.read(path("mine"))
    assert_equal 60_000, objects_of("Item")
    assert_equal [true], completeness
  end

  def test_compactions_right_after_a_failure_do_not_crash
    result = record(<<~RUBY)
      $classes = Array.new(300) { Class.new.tap(&:new) }.reject.with_index { |_, i| i.odd? }
      text = "word " * 20
      GC.auto_compact = true
      File.truncate("out.slot", 0)
      GC.stress = true
      text.split
      GC.stress = false
      puts :done
    RUBY

    assert_equal "done\n", result.out
  end

  def test_a_file_that_is_no_recording_is_not_overwritten
    result = slotlight("run", "-o", write("app.rb", "puts :done"), RUBY, "app.rb")

    assert_equal ["done\n", "puts :done"], [result.out, File.read(path("app.rb"))]
    assert_one_line(/it exists, and is not a recording/, result.err)
  end

  def test_objects_that_come_after_the_at_exit_handlers_are_reported_as_missed
    record(<<~RUBY)
      thread = Thread.new { begin; sleep; ensure; 50_000.times { Object.new }; end }
      Thread.pass until thread.stop?
    RUBY

    assert_warns(/missed 500\d\d of the objects, because they came after the at_exit handlers/)
  end

  private

  def kill(launcher, pid)
    Process.kill(:KILL, pid.to_i)

    assert_equal Signal.list["KILL"], finish(launcher).termsig
  end

  def assert_stops_early(cause, result)
    assert_equal "done\n", result.out
    assert_one_line(/recording stopped early: #{cause}/, result.err)
    assert_warns(cause)
    assert_includes 1...60_000, objects_of("Item")
    assert_equal [false], completeness
  end
end
