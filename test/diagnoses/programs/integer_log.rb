# finds: growth Object#measure
# objects: 0
# bytes: 32_000_000 or more
# No object leaks. One Array of integers grows to 32 MB.
require_relative "../work"

TIMINGS = []

def respond(number) = Array.new(8) { "cell #{number + _1}" }.join(",")

def measure(size) = 16.times { TIMINGS << (size + _1) }

250_000.times do |number|
  measure(respond(number).size)
  compute(100)
end
