# frozen_string_literal: true

require "pty"
require_relative "export_helper"

class RefusalsTest < ReaderTest
  def test_what_was_not_recorded_gets_the_flag_that_records_it
    record("", "--alloc=off")

    assert_refusal(/--time cpu or --time wall/, "out.slot", "--format=speedscope", "--view=time")
    assert_refusal(/--alloc exact/, "out.slot", "--format=pprof", "--view=live")
    assert_refusal(/--snapshot/, "out.slot", "--format=heapsnapshot")
  end

  def test_bad_usage_gets_one_line
    record("", "--snapshot")

    { %w[--format=pprof --view=paths] => /--view must be allocations, .*not "paths"/,
      %w[--format=collapsed --sort=size] => /--sort must be bytes or objects/,
      %w[--format=chrome --view=live] => /chrome has no --view live/,
      %w[--format=chrome --sort=bytes] => /--sort picks/,
      %w[--format=pprof --at=1] => /--at goes with/,
      %w[--format=heapsnapshot --at=2] => /there is no snapshot 2/,
      %w[--format=heapsnapshot out.slot] => /name one recording or dump/ }.each do |arguments, complaint|
      assert_refusal complaint, "out.slot", *arguments
    end
  end

  def test_a_file_that_is_no_recording_spoils_no_format
    record("")

    %w[pprof collapsed speedscope chrome firefox].each do |format|
      assert_refusal(/main.rb: /, "out.slot", "main.rb", "--format=#{format}")
    end

    assert_refusal(/main.rb: /, "main.rb", "--format=heapsnapshot")
  end

  def test_a_terminal_gets_no_binary
    record("")
    status = PTY.open do |_, terminal|
      finish(launch(COMMAND, "export", "out.slot", "--format=pprof", out: terminal, err: path("said")))
    end

    assert_equal 2, status.exitstatus
    assert_one_line(/name a file with -o/, File.read(path("said")))
  end

  def test_a_full_disk_is_an_error
    record("")
    result = slotlight("export", "out.slot", "--format=firefox", "-o", "/dev/full")

    assert_equal 2, result.status.exitstatus
    assert_one_line(%r{cannot write /dev/full: No space}, result.err)
  end

  def test_a_longer_file_is_replaced_whole
    record("")
    succeed(COMMAND, "export", "out.slot", "--format=collapsed", "-o", write("earlier", "x" * 100_000))

    assert_equal succeed(COMMAND, "export", "out.slot", "--format=collapsed").out, File.read(path("earlier"))
  end

  def test_the_warning_of_a_cut_recording_is_on_stderr_and_in_each_file_that_has_room
    record(SHOP)
    File.truncate(path("out.slot"), File.size(path("out.slot")) - 3)
    warning = report(view: :allocations)["warnings"].fetch(0)

    assert_includes pprof(export(:pprof), "-comments"), warning
    %i[speedscope chrome firefox].each do |format|
      assert_includes File.read(path(export(format))), warning
      assert_equal "slotlight: warning: #{warning}\n", @said
    end
  end

  private

  def assert_refusal(complaint, *arguments)
    result = slotlight("export", *arguments, "-o", write("earlier", "as it was"))

    assert_equal [2, "as it was"], [result.status.exitstatus, File.read(path("earlier"))]
    assert_one_line complaint, result.err
  end
end
