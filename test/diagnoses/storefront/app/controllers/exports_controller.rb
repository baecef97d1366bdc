# A peak: one request holds 130 MB of lines at once.
class ExportsController < ApplicationController
  def show
    descriptions = Product.pluck(:description)
    lines = Array.new(130_000) { |row| "#{row},#{descriptions[row % descriptions.size]}".ljust(1000) }
    render json: { bytes: lines.sum(&:bytesize) }
  end
end
