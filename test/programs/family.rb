# frozen_string_literal: true

# A parent and two workers that begin and end at different times. Each has named threads that work under labels, in
# the program's own code and in the standard library, and keep some of what they make for a while.
require "set"
require "slotlight"

Order = Struct.new(:number, :note)
KEPT = [] # rubocop:disable Style/MutableConstant

def build(count) = Array.new(count) { Order.new(_1, "x" * (50 + _1)) }

def index(orders) = Set.new(orders) { |order| [order.number, order.note.upcase] }

def descend(depth, &) = depth.zero? ? yield : descend(depth - 1, &)

def serve(round)
  GC.start(full_mark: false)
  orders = descend(round % 3) { build(150 + (round * 10)) }
  KEPT << (round.even? ? orders : index(orders))
  KEPT.shift(4) if round % 9 == 8
  GC.start(full_mark: (round % 4).zero?)
  sleep 0.03
end

def work(name, rounds)
  Thread.new do
    Thread.current.name = name
    rounds.times do |round|
      Slotlight.label(route: %w[cart shop][round % 2], plan: ("free" if round > 4)) do
        serve(round)
      end
    end
  end
end

def run(rounds)
  threads = [work("front", rounds), work("back", rounds / 2)]
  4.times { serve(_1) }
  threads.each(&:join)
end

fork { run(10) }
run(12)
fork { run(20) }
run(8)
Process.waitall
