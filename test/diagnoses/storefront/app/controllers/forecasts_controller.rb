# A rare route that takes about 40% of the CPU.
class ForecastsController < ApplicationController
  def show
    prices = Product.limit(2500).pluck(:price).map(&:to_i)
    render json: { spread: prices.sum { |one| prices.sum { |other| (one - other).abs } } }
  end
end
