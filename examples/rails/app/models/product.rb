# frozen_string_literal: true

# What the shop sells. A constant stands in for the database.
class Product
  attr_reader :id, :name, :cents

  def initialize(id, name, cents)
    @id = id
    @name = name
    @cents = cents
  end

  ALL = %w[Oak Steel Linen Cork Slate].product(%w[lamp stool shelf tray]).map.with_index(1) do |words, id|
    new(id, words.join(" "), 950 + (id * 175))
  end.freeze

  def self.all = ALL

  def self.find(id) = ALL.find { |product| product.to_param == id }

  def to_param = id.to_s
end
