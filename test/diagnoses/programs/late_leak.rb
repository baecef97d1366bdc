# finds: growth Object#retry_later
# objects: 240_000
# All is well until a service goes down, at 60% of the run. From then on, every message is kept.
require_relative "../work"

RETRIES = []

def compose(number) = Array.new(14) { "line #{_1} of #{number}" }.join("\n")

def retry_later(number) = RETRIES << ["message #{number}", "refused ".ljust(120, ".")]

200_000.times do |number|
  compose(number)
  compute(150)
  retry_later(number) if number >= 120_000
end
