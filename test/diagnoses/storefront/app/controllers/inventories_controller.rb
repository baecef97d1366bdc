# A peak: one request loads 50,000 rows at once.
class InventoriesController < ApplicationController
  def show
    products = Product.joins("CROSS JOIN (SELECT id AS warehouse FROM products LIMIT 10)").to_a
    render json: { value: products.sum(&:price) }
  end
end
