# finds: nothing
# A queue gets 40,000 messages at a time and is worked off, six times. The run ends with it half full.
require_relative "../work"

INBOX = Queue.new

def receive(number) = INBOX << { id: number, body: "message #{number} " * 8 }

def deliver = compute(INBOX.pop[:body].upcase.size * 2)

6.times do |wave|
  40_000.times { receive(_1) }
  (wave == 5 ? 20_000 : 40_000).times { deliver }
end
