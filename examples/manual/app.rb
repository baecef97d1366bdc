# frozen_string_literal: true

require "slotlight"

# Each request subscribes to events and never unsubscribes, so its session stays alive.
module Events
  @subscribers = []
  def self.subscribe(&block) = @subscribers << block
end

Session = Struct.new(:number, :notes)

def sign_in(number)
  session = Session.new(number, "-" * 500)
  Events.subscribe { session.notes }
end

50_000.times do |number|
  Slotlight.label(endpoint: "sessions#create") { sign_in(number) }
  Slotlight.label(endpoint: "users#show") { Array.new(40) { "row #{_1}" }.join }
  sleep 0.02 if (number % 1000).zero?
end
