# frozen_string_literal: true

require_relative "test_helper"

# Drives gdb and bpftrace, on the test's own processes alone.
module Tracers
  SCRIPTS = File.join(SlotlightTest::ROOT, "share/bpftrace")
  COUNT_OBJECTS = "usdt:*:slotlight:object__allocate { @objects[str(arg0), str(arg1), arg2] = count(); }"
  # Five times as long as an adapter takes to notice a tracer.
  NOTICE = 0.5

  def self.bpf_works? = @bpf_works ||= [system("bpftrace", "-e", "BEGIN { exit(); }", %i[out err] => File::NULL)]

  private

  # Runs a command under gdb from its start. Each probe is given with the printf format of its arguments.
  def gdb_events(probes, *command, launcher: [])
    breakpoints = probes.map do |probe, format|
      arguments = Array.new(format.count("%")) { ", $_probe_arg#{_1}" }.join
      "break -probe-stap slotlight:#{probe}\ncommands\nsilent\n" \
        "printf \"@#{probe} #{format}\\n\"#{arguments}\ncontinue\nend"
    end
    script = write("script.gdb", ["set debuginfod enabled off", "set breakpoint pending on",
                                  "handle all nostop noprint pass", *breakpoints, "run"].join("\n"))
    succeed(*launcher, "gdb", "-nx", "-batch", "-x", script, "--args", *command).out.scan(/^@(.*)$/).flatten
  end

  # Returns bpftrace's maps of what happens during the block.
  def bpftrace(*arguments)
    skip "this kernel refuses BPF, so only gdb tests the probes" unless Tracers.bpf_works?.first
    tracer = launch("bpftrace", "-f", "json", "-B", "none", *arguments,
                    env: { "BPFTRACE_STRLEN" => "100" }, out: path(".maps"), err: path(".tracer"))
    wait_until { tracing?(tracer) }
    sleep NOTICE
    yield
    interrupt(tracer)
    File.readlines(path(".maps")).grep(/\S/).map { JSON.parse(_1)["data"] }.grep(Hash).inject(:merge)
  end

  # bpftrace 0.17 acts on a SIGINT only when a wait for events is interrupted, so it sleeps through one that
  # comes between two waits. A second could kill it as it prints, while a stop interrupts a wait and no more.
  def interrupt(tracer)
    Process.kill(:INT, tracer)
    waker = Thread.new { %i[STOP CONT].cycle { |signal| sleep(NOTICE) && signal_group(signal, tracer) } }
    finish(tracer)
  ensure
    waker&.kill
  end

  def write_script(text) = write("trace.bt", "BEGIN { printf(\"ready\"); } #{text}")

  # It prints what BEGIN wrote only once all of its probes are attached.
  def tracing?(tracer)
    flunk File.read(path(".tracer")) if Process.wait(tracer, Process::WNOHANG)
    File.read(path(".maps")).include?("printf")
  end

  # Starts a program that does one piece of work for each line of input, and answers with a line.
  # Yields a lambda that asks, and the program's first line.
  def converse(*command, **options)
    input, questions = IO.pipe
    answers, output = IO.pipe
    pid = launch(*command, in: input, out: output, **options)
    [input, output].each(&:close)
    yield ->(question = "") { questions.puts(question) || answers.gets }, answers.gets
    questions.close

    assert_predicate finish(pid), :success?
  end
end
