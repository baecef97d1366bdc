# finds: nothing
# Each feature requires its library when it is first used, so loading goes on for the whole run.
require_relative "../work"

LIBRARIES = %w[json erb yaml optparse time net/http tempfile openssl ripper resolv ipaddr pp open-uri
               rubygems/package rubygems/installer bundler].freeze

def use_feature(library) = require(library)

def respond(number) = "order #{number}".upcase.center(38).sum

LIBRARIES.each do |library|
  use_feature(library)
  60_000.times { compute(respond(_1) / 50) }
end
