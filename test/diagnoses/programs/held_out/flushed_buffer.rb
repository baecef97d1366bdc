# finds: nothing
# Spans are buffered, and flushed whenever there are 50,000. The run ends just short of the fifth flush.
require_relative "../../work"

SPANS = []

def trace(number)
  SPANS << { name: "span #{number}".ljust(80), parent: number - 1 }
  SPANS.clear if SPANS.size == 50_000
end

def respond(number) = compute(Array.new(3) { "tag #{number + _1}" }.join.size * 6)

248_000.times do |number|
  respond(number)
  trace(number)
end
