# A document's last member can't be written. The json gem then loses the buffer that it had filled so far.
gem "json", ARGV.fetch(0)
require "json"
require_relative "../work"

class Unready
  def to_json(*) = throw(:unready)
end

REPORT = ["." * 8000, ARGV.fetch(1) == "throw" ? Unready.new : BasicObject.new].freeze

def render
  catch(:unready) { JSON.generate(REPORT) }
rescue NoMethodError
  nil
end

8000.times do |number|
  render
  small_request(number)
end
