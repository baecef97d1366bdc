# finds: gc
# The heap is small, so it fills often, and each minor GC looks through one big array that is always being written to.
COUNTS = Array.new(6_000_000, 0)

def respond(number) = COUNTS[0] = Array.new(20) { "cell #{number + _1}" }.join

20_000.times { respond(_1) }
