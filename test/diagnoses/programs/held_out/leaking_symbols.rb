# finds: growth Object#count_visit
# objects: 240_000
# Counters are keyed by a Symbol that has the visitor's id in it.
require_relative "../../work"

COUNTERS = Hash.new(0)

def count_visit(visitor) = COUNTERS[:"visits.by.visitor.#{visitor}"] += 1

def respond(number) = compute(Array.new(24) { "cell #{number + _1}" }.join.size)

120_000.times do |number|
  count_visit(number)
  respond(number)
end
