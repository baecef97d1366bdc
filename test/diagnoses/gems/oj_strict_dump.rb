# Strict mode refuses a document's last member, after its text has outgrown the buffer on the stack.
gem "oj", ARGV.fetch(0)
require "oj"
require_relative "../work"

EVENT = ["." * 6000, Object.new].freeze

def publish
  Oj.dump(EVENT, mode: :strict)
rescue TypeError
  nil
end

6000.times do |number|
  publish
  small_request(number)
end
