# finds: growth Object#note
# objects: 48_000
# Loading leaves so much room in the heap that 12 MB then leaks with hardly a GC.
require_relative "../work"

STARTUP = Array.new(900_000) { Object.new }
NOTES = []

def note = NOTES << ("n" * 220)

60.times do
  800.times { note }
  repeat_for_cpu_seconds(0.02) { compute(10_000) }
end
