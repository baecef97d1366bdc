# An API with ids in its paths. Grape 1.3.3 keeps every path that it has normalized.
gem "rack", "~> 2.2"
gem "activesupport", "7.2.1"
gem "grape", ARGV.fetch(0)
require "active_support/all"
require "grape"

# These releases count on Ruby 2 to turn a middleware's last Hash into keywords.
module HashAsKeywords
  def use(middleware, *arguments, &)
    arguments.last.is_a?(Hash) ? super(middleware, *arguments[..-2], **arguments.last, &) : super
  end
end
Rack::Builder.prepend(HashAsKeywords)

class Documents < Grape::API
  format :txt
  get("/accounts/:account/documents/:id") { "document #{params[:id]} of #{params[:account]}" }
end

def get(number)
  status, = Documents.call(Rack::MockRequest.env_for("/accounts/#{number}/documents/#{number.to_s.rjust(64, "f")}/"))
  raise "the status is #{status}" unless status == 200
end

30_000.times { get(_1) }
