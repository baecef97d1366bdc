# A match runs out of time, and Ruby 3.2 loses the stack that it had built for backtracking.
require_relative "../work"

PATTERN = Regexp.new("^(a*)*\\1b?$", timeout: 0.002)
INPUT = "#{"a" * 250_000}x".freeze

def validate
  PATTERN.match?(INPUT)
rescue Regexp::TimeoutError
  false
end

80.times do |number|
  validate
  100.times { small_request(number) }
end
