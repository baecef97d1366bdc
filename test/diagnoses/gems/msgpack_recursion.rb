# The unpacker of a recursive extension type raises, and the stack that it was given is never freed.
gem "msgpack", ARGV.fetch(0)
require "msgpack"
require_relative "../work"

Order = Struct.new(:items)
FACTORY = MessagePack::Factory.new
FACTORY.register_type(1, Order, packer: ->(order, out) { out.write(order.items) },
                                unpacker: ->(input) { raise KeyError, "no item #{input.read.first}" }, recursive: true)
MESSAGE = FACTORY.dump(Order.new([7]))

def receive
  FACTORY.load(MESSAGE)
rescue KeyError
  nil
end

14_000.times do |number|
  receive
  small_request(number)
end
