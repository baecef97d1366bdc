# finds: gc Object#encode
# Each reply's buffer is modest, but they soon pass malloc's limit, and each GC looks through a big array in use.
COUNTS = Array.new(6_000_000, 0)

def encode = COUNTS[0] = "0" * 1_000_000

def respond(number) = Array.new(10) { "cell #{number + _1}" }

4000.times do |number|
  respond(number)
  encode
end
