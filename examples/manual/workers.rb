# frozen_string_literal: true

require "erb"
require "json"

# Each worker memoizes in the prices that it shares with its parent, and so copies their pages.
class Price
  def initialize(cents)
    @cents = cents
    @gross = nil
  end

  def gross = @gross ||= @cents * 6 / 5
end

PRICES = Array.new(1_000_000) { Price.new(_1) }
GC.start
3.times do
  fork do
    PRICES.each(&:gross)
    sleep 1
  end
end
Process.waitall
