# frozen_string_literal: true

require_relative "mono_helper"

class MonoLaunchTest < MonoTest
  def test_an_exit_and_an_unhandled_exception_keep_their_status_and_the_recording
    { "return" => 0, "exit" => 3, "throw" => 1 }.each do |ending, status|
      result = execute(*run_command, MONO, program("Endings"), ending)

      assert_equal status, result.status.exitstatus, ending
      assert_equal [[true], 1000, 1000], [completeness, objects_of("Item"), objects_of("Item", view: :live)], ending
    end
  end

  def test_a_signal_leaves_the_counts_so_far
    %w[TERM KILL].each do |signal|
      IO.pipe do |reader, writer|
        launcher = launch(*run_command("--time=wall", "--alloc=exact"), MONO, program("Endings"), "wait", out: writer)
        Process.kill(signal, Integer(reader.gets))

        assert_equal Signal.list[signal], finish(launcher).termsig
      end

      assert_equal [[false], 1000], [completeness, objects_of("Item")], signal
    end
  end

  def test_a_child_mono_gets_a_file_of_its_own
    FileUtils.cp(program("Endings"), @dir)
    record_mono("Endings", "spawn", MONO)

    assert_equal([1000, 1000], recordings.map { objects_of("Item", _1) })
    assert_equal [true, true], completeness(*recordings)
  end

  def test_mono_takes_the_name_from_an_earlier_run_and_from_the_ruby_that_it_replaced
    record_mono("Endings", "return")
    record("class Item; end\nItem.new\nexec(*#{[MONO, program("Endings"), "return"].inspect})")

    assert_equal([1, 1000], recordings.map { objects_of("Item", _1) })
    assert_equal 1000, objects_of("Item", *Dir.glob("out.slot.earlier/*/out.slot", base: @dir))
  end

  def test_it_loads_with_no_launcher
    result = run_directly("slotlight:output=direct.slot,alloc=exact,time=cpu")

    assert_equal ["ok\n", ""], [result.out, result.err]
    assert_equal 100_000, objects_of("Cell", "direct.slot")
    assert_match(/\Amono 6\./, report("direct.slot").dig("processes", 0, "runtime"))
  end

  def test_a_bad_option_or_path_leaves_the_program_running_with_one_line
    { "slotlight:alloc=most" => /most/, "slotlight:colour=red" => /colour/,
      "slotlight:output=/dev/null/out.slot" => %r{/dev/null/out.slot} }.each do |description, cause|
      result = run_directly(description)

      assert_equal "ok\n", result.out
      assert_one_line cause, result.err
    end
  end

  def test_the_launcher_says_when_mono_did_not_attach
    result = succeed(*run_command, "env", "-u", "LD_LIBRARY_PATH", MONO, program("Degraded"))

    assert_equal "ok\n", result.out
    assert_one_line(/nothing was recorded.*no Mono attached/, result.err)
  end

  def test_under_the_interpreter_the_report_says_that_stacks_are_missing
    record_mono("Degraded", mono: ["--interp"])

    assert_warns(/interpreter gives no stacks/)
    assert_equal 100_000, objects_of("Cell")
  end

  def test_the_short_soak
    result = succeed(RUBY, File.join(ROOT, "test/mono_soak.rb"), "12", env: { "MONO" => MONO })

    assert_match(/^12 runs, no hang or crash$/, result.out)
  end

  private

  def run_directly(description)
    succeed(MONO, "--profile=#{description}", program("Degraded"), env: { "LD_LIBRARY_PATH" => ADAPTER_FOLDER })
  end
end
