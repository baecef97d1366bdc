# Each frame gets 16 kB from libc. It is "forgotten", or "collected" with the object that points to it.
require "ffi"
require_relative "../work"

module LibC
  extend FFI::Library

  ffi_lib FFI::Library::LIBC
  attach_function :calloc, %i[size_t size_t], :pointer
end

def decode = ARGV.fetch(0) == "forgotten" ? LibC.calloc(16_000, 1) : FFI::MemoryPointer.new(16_000)

6000.times do |number|
  decode.put_bytes(0, "." * 16_000)
  small_request(number)
end
