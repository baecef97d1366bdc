# finds: growth Object#decode
# objects: 18_000
# One object in a hundred from the busiest site is kept: 18 MB of 1.8 GB.
require "json"

FEED = JSON.generate(Array.new(1500) { |i| "event #{i} ".ljust(960, ".") })
REJECTED = []

def decode = JSON.parse(FEED)

1200.times do
  events = decode
  15.times { |i| REJECTED << events[i * 100] }
end
