# frozen_string_literal: true

# Its argument stands in for a change to the code: the number of copies that each line of an order gets.
class Order
  def lines = Array.new(1000) { "item #{_1}" }

  def receipt(copies) = lines.flat_map { |line| Array.new(copies) { line.upcase } }
end

20.times { Order.new.receipt(Integer(ARGV.fetch(0, 1))) }
