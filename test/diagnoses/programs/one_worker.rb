# finds: growth Object#schedule
# objects: 120_000
# Three workers serve alike after a big preload. One also runs the scheduler, which leaks.
require_relative "../work"

ROUTES = Array.new(200_000) { "/route/#{_1}" }
TIMERS = []

def respond(number) = Array.new(16) { "#{ROUTES[number + _1]}?page=#{_1}" }.join(" ")

def schedule(number) = TIMERS << ["timer #{number}".ljust(160), number]

3.times do |worker|
  fork do
    60_000.times do |number|
      respond(number)
      compute(200)
      schedule(number) if worker == 1
    end
  end
end
Process.waitall
