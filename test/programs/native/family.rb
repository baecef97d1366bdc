# frozen_string_literal: true

# A parent and a worker whose named threads keep, lose and free blocks of the extension in leaky.c, under labels.
require "slotlight"

def serve(round)
  Leaky.keep(300)
  round.even? ? Leaky.copy(200) : Leaky.lose(100)
  Leaky.churn(300)
  Leaky.release(900) if round % 3 == 2
  sleep 0.03
end

def run(rounds)
  %w[front back].each do |name|
    Thread.new do
      Thread.current.name = name
      rounds.times { |round| Slotlight.label(route: %w[cart shop][round % 2]) { serve(round) } }
    end.join
  end
  Leaky.keep_in_thread(300)
end

fork { run(7) }
run(10)
Process.waitall
