# A leak: the records of each search are remembered, and no search is made twice.
class SearchesController < ApplicationController
  RESULTS = {}

  def show
    found = RESULTS[params.expect(:id)] ||= Product.where(id: params.expect(:id)..).limit(30).to_a
    render json: found.map(&:name)
  end
end
