# finds: gc Object#compress
# Nothing leaks, but each big buffer brings on a GC of a big old heap, and those take most of the time.
CATALOG = Array.new(400_000) { ["product #{_1}"] }

def compress = $buffer = String.new(capacity: 70_000_000)

def respond(number) = Array.new(20) { "cell #{number + _1}" }.join

100.times do
  200.times { respond(_1) }
  compress
end
