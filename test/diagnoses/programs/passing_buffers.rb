# finds: nothing
# Each response is a string of 2 MB, and up to some dozens of them wait for the next GC.
require_relative "../work"

def respond(number) = number.to_s.ljust(2_000_000, "-" * 1000).bytesize

600.times do |number|
  respond(number)
  200.times { "header #{_1}".sum }
  compute(150_000)
end
