# finds: growth Object#import
# objects: 144_000
# A periodic import keeps its 16,000 rows each time, nine times in the run. Between them memory is flat.
require_relative "../../work"

IMPORTED = []

def import(round) = IMPORTED << Array.new(16_000) { "row #{_1} of import #{round}".ljust(130) }

def respond(number) = compute(Array.new(12) { "cell #{number + _1}" }.join.size)

9.times do |round|
  14_000.times { respond(_1) }
  import(round)
  14_000.times { respond(_1) }
end
