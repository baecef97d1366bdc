# finds: growth Object#track
# objects: 20_000
# One request in six leaves 400 bytes behind, among 250 objects of garbage.
require_relative "../work"

VISITS = []

def render(number) = Array.new(20) { |row| "<td>#{number + row}</td>" }.join

def track(number) = VISITS << "visit #{number}".ljust(400)

120_000.times do |number|
  render(number)
  compute(400)
  track(number) if (number % 6).zero?
end
