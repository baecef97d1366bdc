# frozen_string_literal: true

# Allocates known numbers steadily, in bursts and inside long C calls, and prints them by method.
class Steady; end
TEXT = "a," * 60_000

def steady = 3000.times { Steady.new }
def bursts = 20_000.times { Object.new }
def one_call = TEXT.split(",")
def kept = $kept << Array.new(150) { Steady.new }

$kept = []
random = Random.new(Integer(ARGV[0]))
counts = Hash.new(0)
GC.start
Integer(ARGV[1]).times do
  counts["Object#steady"] += steady
  counts["Object#kept"] += kept.last.size + 1
  counts["Object#bursts"] += bursts if random.rand < 0.1
  counts["Object#one_call"] += one_call.size + 1 if random.rand < 0.05
  GC.start(full_mark: false) if random.rand < 0.5
end
counts.each { |name, count| puts "#{name} #{count}" }
