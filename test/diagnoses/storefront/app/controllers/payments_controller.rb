# A leak of no object: each request adds 300 kB to one String, which the master made.
class PaymentsController < ApplicationController
  AUDIT_TRAIL = +""

  def show
    product = Product.find(params.expect(:id))
    AUDIT_TRAIL << product.to_json.ljust(300_000)
    render json: { paid: product.price }
  end
end
