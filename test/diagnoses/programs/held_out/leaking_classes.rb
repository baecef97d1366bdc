# finds: growth Object#serializer_for
# objects: 144_000
# Each request makes a subclass, which its parent's registry keeps.
require_relative "../../work"

class Serializer
  REGISTRY = []
end

def serializer_for(number)
  serializer = Class.new(Serializer) { define_method(:id) { number } }
  Serializer::REGISTRY << serializer
  serializer
end

def respond(number) = compute(Array.new(260) { "cell #{number + _1}" }.join.size)

12_000.times { respond(serializer_for(_1).new.id) }
