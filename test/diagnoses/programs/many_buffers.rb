# finds: gc
# Each reply's buffer is modest, but they soon pass malloc's limit, and each GC looks through a big array in use.
COUNTS = Array.new(3_000_000, 0)

def encode(number) = COUNTS[0] = (number % 10).to_s * 100_000

def respond(number) = "reply #{number}"

40_000.times do |number|
  respond(number)
  encode(number)
end
