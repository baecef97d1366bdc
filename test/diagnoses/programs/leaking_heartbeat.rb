# finds: growth Object#beat
# objects: 100
# Requests keep nothing, and then stop coming. A heartbeat goes on, which makes a few objects and keeps a big one.
require_relative "../work"

REPORTS = []

def beat = REPORTS << "alive at #{Time.now}".ljust(200_000)

20_000.times { small_request(_1) }
100.times do
  beat
  sleep 0.05
end
