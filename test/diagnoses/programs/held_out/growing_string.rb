# finds: growth Object#log
# objects: 0
# bytes: 40_000_000 or more
# No object leaks. One String takes a line for each request, and grows to 40 MB.
TRANSCRIPT = +""

def respond(number) = Array.new(14) { "cell #{number + _1}" }.join

def log(number) = TRANSCRIPT << "request #{number} done".ljust(200)

200_000.times do |number|
  respond(number)
  log(number)
end
