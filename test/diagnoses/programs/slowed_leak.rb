# finds: growth Object#track
# objects: 24_000
# Each request leaks as much as the last. Later ones wait for most of their time, as on a machine that has got busy.
require_relative "../work"

VISITS = []

def track(number) = VISITS << "visit #{number}".ljust(400)

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

(0...24_000).each_slice(20) do |numbers|
  start = now
  numbers.each { small_request(track(_1).size) }
  sleep 5 * (now - start) if numbers.first > 16_000
end
