# frozen_string_literal: true

require_relative "attach_helper"

# What a recording of a running process holds, and what the process is like afterwards.
class AttachRecordingTest < AttachTest
  HOMES = "Allocators.homes.map { File.basename(_1)[/\\A\\w+/] }.uniq"

  def test_it_counts_what_is_made_meanwhile_and_leaves_the_process_as_it_was
    program = plain_ruby(loading + OBEDIENT, ruby: ["-w"])
    program.ask("make(500)")
    summary = attach(program.pid) do
      program.ask("make(3000)")

      assert_equal '["slotlight"]', program.ask(HOMES)
    end

    assert_equal [3000, [true]], [objects_of("Widget"), completeness]
    assert_match(/main\.rb:\d+ +Object#make/, summary)
    assert_equal '[["libc"], nil, 1]', program.ask("[#{HOMES}, defined?(Slotlight), Thread.list.size]")
    assert_equal "idle", statuses(program.pid).dig(0, "state")
    assert_ends_well program
  end

  def test_a_snapshot_says_what_holds_the_memory_from_before
    program = plain_ruby
    program.ask("make(100_000)")

    assert_match(/% +Object → KEPT → Array$/, attach(program.pid, "--snapshot"))
    assert_equal 100_000, in_heap("Widget", "out.slot")
  end

  def test_a_busy_process_under_each_jit_for_a_set_time
    JITS.each do |jit|
      program = plain_ruby("class Widget; end\nputs $$\nloop { Widget.new }", ruby: jit)
      succeed(COMMAND, "attach", program.pid.to_s, *%w[--for 1s --timeout 60 --time cpu --alloc exact -o out.slot])

      assert_operator objects_of("Widget"), :>, 1000
      assert_operator report(view: :time).dig("total", "samples"), :>, 0
      assert running?(program.pid)
      signal_group(:KILL, program.pid)
    end
  end

  def test_a_second_attach_needs_no_ptrace
    program = plain_ruby
    attach(program.pid)
    attach(program.pid, env: spying(die_at: 1)) { program.ask("make(70)") }

    assert_equal 70, objects_of("Widget")
  end

  # Zeitwerk's const_added takes a lock, which a job may not.
  def test_under_bundler_with_hooks_for_new_names
    write("Gemfile", "")
    program = plain_ruby(<<~RUBY, ruby: ["-rbundler/setup"])
      Module.prepend(Module.new { def const_added(_) = Mutex.new.synchronize { $added = true } })
      #{OBEDIENT}
    RUBY
    program.ask("$added = false")
    attach(program.pid) { program.ask("make(10)") }

    assert_equal [10, "false"], [objects_of("Widget"), program.ask("$added")]
    assert_ends_well program
  end

  def test_without_rubygems_it_still_knows_the_standard_library
    program = plain_ruby("require 'shellwords'\n#{OBEDIENT}", ruby: ["--disable-gems"])
    attach(program.pid) { program.ask("100.times { 'a b'.shellsplit }") }

    assert_equal ["stdlib"], report(view: :allocations, match: "shellwords.rb")["rows"].map { _1["code"] }.uniq
    assert_equal "nil", program.ask("defined?(RbConfig)")
  end

  def test_the_program_can_require_the_gem_later_and_keeps_its_own_recording
    program = plain_ruby(ruby: ["-I#{LIB}"])
    attach(program.pid) { program.ask("require 'slotlight'; Slotlight.start(output: 'own.slot')") }
    program.ask("make(40); Slotlight.stop")

    assert_equal 40, objects_of("Widget", "own.slot")
    assert_equal [true, true], completeness("out.slot", "own.slot")
  end

  def test_a_process_that_ends_gets_its_summary
    program = plain_ruby
    command = begin_attach(program.pid)
    program.ask("make(25)")

    assert_ends_well program

    assert_predicate finish(command), :success?
    assert_includes File.read(path("summary.txt")), "Allocated:"
    assert_equal [25, [true]], [objects_of("Widget"), completeness]
  end

  # Its main thread is gone well before the last one has freed that much memory.
  def test_a_process_that_is_killed_after_its_snapshot_gets_what_held_it
    program = plain_ruby
    command = begin_attach(program.pid, "--snapshot-at=100MB")
    program.ask("$rows = Array.new(40) { 'x' * 10_000_000 }; nil")
    wait_until { slotlight("heap", "out.slot").status.success? }
    Process.kill(:KILL, program.pid)

    assert_predicate finish(command), :success?
    assert_match(/^main.rb ended abruptly.*was held by/m, File.read(path("summary.txt"), encoding: "UTF-8"))
  end

  def test_the_recordings_end_by_themselves_when_the_command_is_killed
    program = plain_ruby
    command = begin_attach(program.pid)
    child = program.ask("fork { make(5); sleep }")
    wait_until { recordings.size == 2 }
    Process.kill(:KILL, command)
    wait_until { statuses(program.pid).map { _1["state"] } == %w[idle idle] && completeness(*recordings).all? }

    assert_equal 5, objects_of("Widget", "out-#{child}.slot")
    assert_equal "[]", program.ask("KEPT")
    assert_empty program_errors
  end

  def test_a_recording_outlasts_its_lease_while_the_command_lives
    program = plain_ruby
    attach(program.pid) { program.ask("sleep 7; make(9)") }

    assert_equal 9, objects_of("Widget")
  end
end
