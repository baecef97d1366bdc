# Calls that lose memory inside older Rubies. The argument names the method to repeat.
require_relative "../work"

def reset_encoding = 600.times { Encoding.default_internal = nil }

def track_weakly = 200.times { ObjectSpace::WeakMap.new }

8000.times do |number|
  send(ARGV.fetch(0))
  small_request(number)
end
