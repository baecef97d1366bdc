# finds: growth Object#audit
# objects: 110_000
# A leak of 22 MB and one of 4 MB, beside a bounded cache of 45 MB that is always being renewed.
require_relative "../../work"

THUMBNAILS = {}
AUDITS = []
WARNINGS = []

def thumbnail(number)
  THUMBNAILS[number] = "t" * 3000
  THUMBNAILS.shift if THUMBNAILS.size > 15_000
end

def audit(number) = AUDITS << "audit #{number}".ljust(160)

def deprecate(number) = WARNINGS << "warning #{number}".ljust(140)

def respond(number) = compute(Array.new(24) { "cell #{number + _1}" }.join.size)

110_000.times do |number|
  thumbnail(number)
  audit(number)
  deprecate(number) if (number % 5).zero?
  respond(number)
end
