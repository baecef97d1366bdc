# frozen_string_literal: true

# The catalogue, and a page of prices for each product.
class ProductsController < ActionController::Base
  def index
    @products = Product.all.sort_by(&:name)
  end

  def show
    @product = Product.find(params[:id])
    return head :not_found unless @product

    @prices = PriceList.for(@product, Market.new(params[:country]))
  end
end
