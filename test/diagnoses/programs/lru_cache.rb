# finds: nothing
# A cache of the 20,000 pages last used fills in the first tenth of the run, and then stays full.
require_relative "../work"

PAGES = {}
RANDOM = Random.new(1)

def render(id) = Array.new(12) { |row| "<li>#{id * row}</li>" }.join

def page(id)
  PAGES[id] = PAGES.delete(id) || render(id)
  compute(250)
  PAGES.shift if PAGES.size > 20_000
end

300_000.times { page(RANDOM.rand(200_000)) }
