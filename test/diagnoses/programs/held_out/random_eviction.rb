# finds: nothing
# A new entry overwrites a random one of 40,000, so the survivors are of all ages while their number is flat.
require_relative "../../work"

SLOTS = Array.new(40_000)
RANDOM = Random.new(3)

def store(number) = SLOTS[RANDOM.rand(SLOTS.size)] = "fragment #{number}".ljust(240)

def respond(number) = compute(Array.new(3) { "cell #{number + _1}" }.join.size * 6)

300_000.times do |number|
  store(number)
  respond(number)
end
