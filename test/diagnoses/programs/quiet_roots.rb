# finds: nothing
# The work of crowded_roots.rb, but its big array is old and left alone, so minor GCs skip it.
COUNTS = Array.new(6_000_000, 0)

def respond(number) = Array.new(20) { "cell #{number + _1}" }.join

20_000.times { respond(_1) }
