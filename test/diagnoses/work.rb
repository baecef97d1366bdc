# frozen_string_literal: true

# Computes, and allocates nothing. The programs call it so that the GC's share of their time is a usual one.
def compute(steps) = (steps -= 1 while steps.positive?)

# For findings that need a least CPU time, which a fixed amount of work does not take on a fast machine.
def repeat_for_cpu_seconds(seconds)
  finish = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
  yield until Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) > finish
end

# What a small request does beside the code that a program is about. It keeps nothing.
def small_request(number)
  Array.new(60) { "cell #{number + _1}" }.join(",")
  compute(4000)
end
