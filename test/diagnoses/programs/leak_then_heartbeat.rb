# finds: growth Object#track
# objects: 20_000
# Requests leak, and then stop coming. A heartbeat goes on, which makes a few objects and is no work.
require_relative "../work"

VISITS = []

def track(number) = VISITS << "visit #{number}".ljust(400)

20_000.times do |number|
  small_request(number)
  track(number)
end
100.times do
  puts "alive at #{Time.now}"
  sleep 0.05
end
