# finds: nothing
# Sessions live long enough to grow old, and then pile up dead until one of the rare major GCs.
require_relative "../work"

DICTIONARY = Array.new(250_000) { "word#{_1}" }
SESSIONS = Array.new(12_000)

def sign_in(number) = SESSIONS[number % SESSIONS.size] = ["user #{number}", "token #{number * 7}"]

def browse(number) = 12.times { |i| "#{DICTIONARY[(number + i) % 250_000]}?".sum }

330_000.times do |number|
  sign_in(number)
  browse(number)
  compute(100)
end
