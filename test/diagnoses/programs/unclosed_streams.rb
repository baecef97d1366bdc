# finds: nothing
# zlib's streams are never closed, so their memory waits for a GC.
require "zlib"
require_relative "../work"

def compress(number) = Zlib::Deflate.new.deflate("page #{number}" * 100, Zlib::FINISH)

6000.times do |number|
  small_request(number)
  compress(number)
end
