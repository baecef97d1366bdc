# A leak of no object: each request adds 30 kB to one String.
class PaymentsController < ApplicationController
  AUDIT_TRAIL = +""

  def show
    product = Product.find(params.expect(:id))
    AUDIT_TRAIL << product.to_json.ljust(30_000)
    render json: { paid: product.price }
  end
end
