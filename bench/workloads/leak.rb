# frozen_string_literal: true

# Two million live objects: a big, innocent catalogue, and sessions that closures hold by accident.
# It writes a snapshot and a dump, and prints how long each paused it.
require "objspace"

SCALE = Integer(ENV.fetch("SCALE", 1))
Product = Struct.new(:sku, :name, :tags)

class Session
  def initialize(number)
    @user = "user-#{number}"
    @payload = "x" * 300
    @cart = [number, "sku-#{number}"]
  end
end

module Events
  @subscribers = []
  def self.subscribe(&block) = @subscribers << block
end

def sign_in(number)
  session = Session.new(number)
  Events.subscribe { :changed }
  session
end

def seconds
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

CATALOGUE = Array.new(260_000 * SCALE) { Product.new("sku-#{_1}", "name #{_1}", ["tag #{_1 % 50}"]) }
(100_000 * SCALE).times { sign_in(_1) }
GC.start
puts(seconds { GC.start }, seconds { Slotlight.snapshot })
puts(seconds { File.open(ARGV[0], "w") { |file| ObjectSpace.dump_all(output: file) } }) if ARGV[0]
