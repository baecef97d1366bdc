# frozen_string_literal: true

# For as many seconds as its argument says, does all that has crashed other samplers, at once.
FINISH = Process.clock_gettime(Process::CLOCK_MONOTONIC) + Float(ARGV.fetch(0))
Thread.abort_on_exception = true

def repeat
  Thread.new do
    until Process.clock_gettime(Process::CLOCK_MONOTONIC) > FINISH
      yield
      Thread.pass
    end
  end
end

def fibonacci(number) = number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2)

def check(actual, expected) = actual == expected || abort("got #{actual.inspect}, not #{expected.inspect}")

def churn_threads
  check(Array.new(4) { |index| Thread.new { fibonacci(15) + index } }.sum(&:value), 2446)
  Array.new(2) { Thread.new { sleep } }.each { Thread.pass }.each(&:kill).each(&:join)
end

def churn_fibers
  check(Array.new(20) { Fiber.new { Fiber.yield(fibonacci(12)) } }.sum(&:resume), 2880)
  check(Enumerator.new { |out| 5.times { out << fibonacci(10) } }.next, 55)
end

def churn_code
  owner = Class.new { class_eval("def work = Array.new(200) { _1.to_s }.sort.size", __FILE__, __LINE__) }
  20.times { check(owner.new.work, 200) }
  ObjectSpace.define_finalizer(owner.new, FINALIZER)
end

def use_a_pipe
  IO.pipe do |reader, writer|
    sender = Thread.new { writer.write("ping") }
    check(reader.read(4), "ping")
    sender.join
  end
end

FINALIZER = proc { fibonacci(8) }
GC.auto_compact = true
[repeat { check(fibonacci(22), 17_711) }, repeat { churn_threads }, repeat { churn_fibers }, repeat { churn_code },
 repeat { use_a_pipe }, repeat { sleep(0.1) && GC.compact }].each(&:join)
