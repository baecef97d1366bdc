# frozen_string_literal: true

require "slotlight"

# A server with two routes. One computes, and the other waits for its database.
class Cart
  def total = (1..200_000).sum { _1 * 2 }

  def load = sleep(0.01)
end

def serve(route, &work) = Thread.new { 150.times { Slotlight.label(endpoint: route, &work) } }

[serve("carts#total") { Cart.new.total }, serve("carts#show") { Cart.new.load }].each(&:join)
