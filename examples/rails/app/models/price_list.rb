# frozen_string_literal: true

# A product's prices by quantity in one market.
class PriceList
  Tier = Struct.new(:quantity, :cents)

  @cache = Concurrent::Map.new

  # There are only 20 products and 3 markets, so this stays small.
  def self.for(product, market)
    @cache.compute_if_absent([product.id, market]) { new(product, market) }
  end

  attr_reader :tiers

  def initialize(product, market)
    @tiers = Array.new(25) do |step|
      Tier.new(1 + (step * 10), market.with_tax(product.cents * (100 - step) / 100))
    end
  end
end
