# finds: growth Object#open_session
# objects: 200_000
# A server leaks for as long as it has load. It idles before that, in the middle, and for a long while at the end.
require_relative "../../work"

SESSIONS = {}

def open_session(number) = SESSIONS[number] = ["session #{number}".ljust(150), number]

def respond(number) = compute(Array.new(28) { "cell #{number + _1}" }.join.size)

2.times do |spell|
  sleep 0.5
  50_000.times do |number|
    open_session((spell * 50_000) + number)
    respond(number)
  end
end
sleep 1.5
