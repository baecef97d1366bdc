# finds: gc Object#clean_up
# Nothing leaks, but a full GC is forced after every job, and those take most of the time.
CATALOG = Array.new(150_000) { ["product #{_1}"] }

def clean_up = GC.start

def perform(number) = Array.new(4000) { "cell #{number + _1}" }.join

120.times do |number|
  perform(number)
  clean_up
end
