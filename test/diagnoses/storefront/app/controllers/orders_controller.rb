# A leak: each request adds a subscriber, whose block keeps the controller and so the whole request.
class OrdersController < ApplicationController
  def show
    @product = Product.find(params.expect(:id))
    ActiveSupport::Notifications.subscribe("restocked.storefront") { logger.info("#{@product.name} is back") }
    render "products/show"
  end
end
