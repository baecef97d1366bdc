# frozen_string_literal: true

# Where a customer buys, which sets the tax.
class Market
  TAXES = { "DE" => 19, "FR" => 20, "NL" => 21 }.freeze

  attr_reader :country

  def initialize(country)
    @country = TAXES.key?(country) ? country : "DE"
  end

  def with_tax(cents) = cents * (100 + TAXES.fetch(country)) / 100

  def ==(other) = other.is_a?(Market) && country == other.country
end
