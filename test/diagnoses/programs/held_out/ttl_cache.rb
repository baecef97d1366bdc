# finds: nothing
# Tokens expire after 40,000 requests, and a sweep takes the expired ones out every 10,000.
require_relative "../../work"

TOKENS = {}

def issue(tick) = TOKENS["token-#{tick}"] = [tick + 40_000, "claims of #{tick}".ljust(120)]

def sweep(tick) = TOKENS.delete_if { |_, (expiry, _)| expiry < tick }

def respond(tick) = compute(Array.new(3) { "part #{tick + _1}" }.join.size * 6)

260_000.times do |tick|
  issue(tick)
  respond(tick)
  sweep(tick) if (tick % 10_000).zero?
end
