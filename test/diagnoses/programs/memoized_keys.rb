# finds: nothing
# Results are kept for good, but there are only 30,000 keys: new ones get rarer, and stop before the middle.
QUOTES = {}
RANDOM = Random.new(2)

def quote(route) = QUOTES[route] ||= { text: "route #{route} " * 12, legs: [route, route + 1] }

def respond(route) = "#{quote(route)[:text].upcase} at #{route * 3}".sum

900_000.times { respond(RANDOM.rand(30_000)) }
