# finds: nothing
# A cache of 300 big Strings is full early, and then replaces one at random.
require_relative "../work"

PAGES = {}
KEYS = Random.new(1)

def cache(number) = PAGES[KEYS.rand(300)] = "page #{number}".ljust(50_000)

9000.times do |number|
  small_request(number)
  cache(number) if (number % 3).zero?
end
