# frozen_string_literal: true

require_relative "control_helper"
require_relative "malloc_helper"

# Tests of `slotlight attach`, on programs that have not loaded Slotlight.
class AttachTest < MallocTest
  include ControlHelper

  def setup
    super
    scope = "/proc/sys/kernel/yama/ptrace_scope"
    skip "ptrace_scope forbids it" if File.exist?(scope) && File.read(scope).to_i > (Process.uid.zero? ? 2 : 0)
    skip "attaching needs x86-64" unless RUBY_PLATFORM.start_with?("x86_64")
  end

  private

  def plain_ruby(source = OBEDIENT, ruby: [], through: [], **options)
    converse(*through, RUBY, *ruby, write("main.rb", "$stdout.sync = true\n#{source}"), **options)
  end

  def helper(name) = build("../attach/#{name}.c", name: "#{name}.so")

  def with_c_calls(source) = plain_ruby("require #{helper("c_calls").dump}\n#{source}")

  def spying(**variables)
    { "LD_PRELOAD" => helper("ptrace_spy"), **variables.to_h { |name, value| [name.upcase.to_s, value.to_s] } }
  end

  # Starts to attach, and returns the command's pid once it has said that it records.
  def begin_attach(pid, *flags, count: 1, **options)
    write("said.txt", "")
    command = launch(COMMAND, "attach", pid.to_s, "--timeout", "60", "-o", "out.slot", *flags,
                     out: path("summary.txt"), err: path("said.txt"), **options)
    wait_until { said.scan("recording process").size == count || !running?(command) }
    assert_includes said, "recording process", program_errors
    command
  end

  # Records while the block runs, ends as Ctrl-C does, and returns the summary.
  def attach(pid, *flags, **options)
    command = begin_attach(pid, *flags, **options)
    yield if block_given?
    Process.kill(:INT, -command)
    assert_predicate finish(command), :success?, said
    File.read(path("summary.txt"), encoding: "UTF-8")
  end

  def said = File.read(path("said.txt"))

  def running?(pid)
    File.read("/proc/#{pid}/stat")[/\) (\w)/, 1] != "Z"
  rescue Errno::ENOENT, Errno::ESRCH
    false
  end

  def loaded?(pid) = File.read("/proc/#{pid}/maps").include?("slotlight.so")

  def assert_ends_well(program)
    program.input.close

    assert_predicate finish(@launched), :success?
    assert_empty program_errors
  end

  # Until a step comes that the tracer never reaches. A process that has loaded Slotlight is not traced again.
  def kill_tracer_at_each_step(code)
    source = "mask = -> { File.read('/proc/self/status')[/^SigBlk.*/] }
              before = mask.()\nputs $$\n#{code}\np mask.() == before"
    steps = (1..).take_while do |step|
      program = with_c_calls(source)
      result = slotlight("attach", program.pid.to_s, *%w[--timeout 60 --for 1 -q], env: spying(die_at: step))

      assert_equal %w[go true], [program.ask("go"), program.line], "killed at step #{step}: #{program_errors}"
      assert_ends_well program
      result.err.include?("cut short")
    end

    assert_operator steps.size, :>, 20
  end
end
