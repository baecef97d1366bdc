# finds: nothing
# A set of rules is built anew five times, the last near the end, and the one before is kept for a rollback.
require_relative "../../work"

VERSIONS = []

def reload(version)
  VERSIONS << Array.new(35_000) { ["rule #{_1} of version #{version}", _1] }
  VERSIONS.shift if VERSIONS.size > 2
end

def decide(number) = compute("#{VERSIONS.last[number % 35_000][0]}: #{number}".size)

1_700_000.times do |number|
  reload(number) if (number % 400_000).zero?
  decide(number)
end
