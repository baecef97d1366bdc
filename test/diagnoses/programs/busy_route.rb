# finds: cpu
# label: endpoint=reports#show
# options: --time cpu
# One request in fifty goes to a route that takes two thirds of the CPU.
require "slotlight"
require_relative "../work"

def list(number) = Array.new(20) { "item #{number + _1}" }.join

def correlate(number) = (1..10_000).sum { (_1 * number) % 7 }

repeat_for_cpu_seconds(1.5) do
  10_000.times do |number|
    if (number % 50).zero?
      Slotlight.label(endpoint: "reports#show") { correlate(number) }
    else
      Slotlight.label(endpoint: "#{%w[items carts users][number % 3]}#index") { list(number) }
    end
  end
end
