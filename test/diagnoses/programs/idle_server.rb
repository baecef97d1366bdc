# finds: nothing
# A server idles before, between and after two spells of load, and keeps its last 3,000 responses.
require "json"
require_relative "../work"

RECENT = []

def respond(number)
  RECENT << JSON.generate(id: number, items: Array.new(20) { "item #{_1}" })
  compute(250)
  RECENT.shift if RECENT.size > 3000
end

2.times do
  sleep 0.8
  70_000.times { respond(_1) }
end
sleep 0.8
