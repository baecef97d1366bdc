# finds: growth Object#handle
# objects: 150_000
# The main loop keeps every reply in a local, so the leak is garbage by the time that the program ends.
require_relative "../work"

def render(number) = Array.new(20) { "field #{_1}=#{number}" }.join("&")

def handle(number) = "reply #{render(number).sum}".ljust(150)

def serve
  replies = {}
  150_000.times do |number|
    replies[number] = handle(number)
    compute(150)
  end
  replies.size
end

serve
