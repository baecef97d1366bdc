# frozen_string_literal: true

require "io/wait"
require_relative "test_helper"

# Runs programs that wait for `slotlight ctl`. They print a line when they are ready.
module ControlHelper
  Program = Struct.new(:pid, :input, :output) do
    def line = output.wait_readable(SlotlightTest::PATIENCE) && output.gets&.chomp

    # Has the program evaluate one line of Ruby, and returns the result as text.
    def ask(code)
      input.puts(code)
      line
    end
  end

  OBEDIENT = <<~RUBY
    class Widget; end
    KEPT = []
    def make(count) = count.times { KEPT << Widget.new }
    def obey = $stdin.each_line { |code| puts eval(code).inspect }
    puts $$
    obey
  RUBY

  private

  # The first line is the pid, which is not the launcher's if there is one.
  def converse(*command, **options)
    their_input, input = IO.pipe
    output, their_output = IO.pipe
    @launched = launch(*command, in: their_input, out: their_output, err: path("stderr.txt"), **options)
    [their_input, their_output].each(&:close)
    # The GC would close the pipes of a test that keeps only the pid, and the program would end.
    (@pipes ||= []).push(input, output)
    Program.new(nil, input, output).tap { |program| program.pid = Integer(program.line || flunk(program_errors)) }
  end

  def idle_ruby(source = OBEDIENT, ruby: [], **options)
    program = write("main.rb", "$stdout.sync = true\n#{source}")
    converse(SlotlightTest::RUBY, *ruby, "-I#{SlotlightTest::LIB}", "-rslotlight", program, **options)
  end

  def program_errors = File.read(path("stderr.txt"))

  def ctl(pid, *arguments, **options)
    succeed(SlotlightTest::COMMAND, "ctl", pid.to_s, "--timeout", "60", *arguments, **options).out
  end

  def statuses(pid, *flags) = JSON.parse(ctl(pid, "status", "--json", *flags))["processes"]

  def refusal(*arguments)
    result = slotlight(*arguments.map(&:to_s))
    assert_equal 2, result.status.exitstatus, result.out
    result.err
  end

  def wait_until_asleep(pid)
    wait_until { File.read("/proc/#{pid}/stat")[/\) (\w)/, 1] == "S" }
  end

  def in_heap(name, file)
    rows = JSON.parse(succeed(SlotlightTest::COMMAND, "heap", file, "--json", "--top", "0").out)["rows"]
    rows.find { |row| row["name"] == name }&.fetch("objects")
  end
end
