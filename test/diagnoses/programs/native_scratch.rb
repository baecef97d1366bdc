# finds: peak Object#convert_image
# A C library holds 200 MB for a moment, and no object reports it.
require "fiddle"
require_relative "../work"

LIBC = Fiddle::Handle::DEFAULT
MEMSET = Fiddle::Function.new(LIBC["memset"], [Fiddle::TYPE_VOIDP, Fiddle::TYPE_INT, Fiddle::TYPE_SIZE_T],
                              Fiddle::TYPE_VOID)

def browse(pages) = pages.times { |number| "page #{number}".sum + compute(20).to_i }

def convert_image
  planes = Array.new(4) { Fiddle.malloc(50_000_000).tap { |plane| MEMSET.call(plane, 1, 50_000_000) } }
  planes.each { Fiddle.free(_1) }
end

browse(300_000)
convert_image
browse(300_000)
