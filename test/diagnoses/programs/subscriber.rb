# finds: growth Orders#show
# label: endpoint=orders#show
# objects: 200_000
# One route adds a listener that is never removed. Its block keeps the whole request, which the server made.
require "slotlight"
require_relative "../work"

LISTENERS = []

class Request
  def initialize(number)
    @headers = (0...14).to_h { [_1, "value #{number} #{_1}"] }
    @buffer = "b" * 1500
  end
end

class Orders
  def initialize(request) = @request = request

  def index = Array.new(40) { "order #{_1}" }.join

  def show
    LISTENERS << -> { @request }
    index
  end
end

60_000.times do |number|
  controller = Orders.new(Request.new(number))
  compute(500)
  action = (number % 6).zero? ? :show : :index
  Slotlight.label(endpoint: "orders##{action}") { controller.public_send(action) }
end
