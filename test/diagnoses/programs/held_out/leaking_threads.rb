# finds: growth Object#connect
# objects: 4000
# Each connection starts a heartbeat thread that never ends, and that holds its buffer.
require_relative "../../work"

def connect
  buffer = "h" * 30_000
  Thread.new { buffer.clear if sleep }
end

def respond(number) = compute(Array.new(20) { "cell #{number + _1}" }.join.size)

500.times do
  connect
  Thread.pass
  260.times { respond(_1) }
end
