# Healthy: a page of ten products.
class ShelvesController < ApplicationController
  def show
    @products = Product.where(id: params.expect(:id)..).limit(10)
    render "products/index"
  end
end
