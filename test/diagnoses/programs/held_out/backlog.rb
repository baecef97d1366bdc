# finds: nothing
# Work arrives faster than it is done for over half of the run. Then the backlog is worked off.
require_relative "../../work"

BACKLOG = []

def accept(number) = BACKLOG << ["task #{number}", "argument #{number}".ljust(100)]

def perform(task) = compute(Array.new(3) { "#{task[0]} step #{_1}" }.join.size * 6)

120_000.times do |number|
  2.times { accept(number) }
  perform(BACKLOG.shift)
end
perform(BACKLOG.shift) until BACKLOG.empty?
