# frozen_string_literal: true

require "zlib"

# Writes well-formed files that no program would make: each is small, and asks a reader for much.
module Forgery
  HEADER = "\x89SLOT\r\n\x1a".b + [1, 7].pack("VQ<")
  TAGS = { process: 1, string: 4, file: 5, frame: 6, stack: 7, name: 8, origin: 9, allocated: 11, collection: 14,
           end: 15, cycle: 16, look: 19, page: 20, heap_frame: 21, sampling: 25, thread: 26, samples: 28 }.freeze
  LONG_TEXT = "x" * 65_536

  module_function

  def encode(field)
    return encode(field.bytesize) + field.b + encode(0) if field.is_a?(String)

    field < 128 ? field.chr.b : ((field & 127) | 128).chr.b + encode(field >> 7)
  end

  def record(tag, *fields)
    payload = fields.map { encode(_1) }.join
    TAGS.fetch(tag).chr.b + encode(payload.bytesize) + payload
  end

  def recording(text, records, wall_ns: 10**9)
    [HEADER, record(:process, 9, 1, 10**18, 1), record(:string, text), record(:file, 1, 0, 0, 0),
     record(:name, 1, text), record(:sampling, 2, 1000), record(:thread, 1, 0, 9), record(:cycle, 1, 1, 1, 0, 0, 1),
     *records, record(:collection, wall_ns, wall_ns, 1), record(:end, wall_ns, wall_ns, 0)].join
  end

  # An object and a time sample on the stack of that number.
  def use(stack)
    record(:origin, stack, stack, 1, 1, 0) + record(:allocated, stack * 2, 1, 40) +
      record(:samples, 16, 1, stack * 2, stack * 2, 1000)
  end

  def deep_stacks(count)
    recording("m", [record(:frame, 0, 1, 1, 2), *(1..count).map { record(:stack, _1 == 1 ? 0 : 1, 1) + use(_1) }])
  end

  def long_names(count)
    recording(LONG_TEXT, (1..count).map { record(:frame, 1, 1, 1, _1 * 2) + record(:stack, 0, _1) + use(_1) })
  end

  def wide_heap(pages)
    filled = (1..pages).map { record(:page, _1, 40, 2048, (2048 * 4) + 2, 2) }
    recording("m", [record(:look, 1, 1, 0), *filled, record(:heap_frame, 1, 0)])
  end

  def endless_run
    recording("m", [record(:frame, 0, 1, 1, 2), record(:stack, 0, 1), use(1),
                    record(:samples, 48, 1, (2**32) - 1, 2, 2**50, 2**50)], wall_ns: 2**62)
  end

  def gzip_bomb(start, filler, megabytes)
    Zlib.gzip(start) + (Zlib.gzip(filler * (1_000_000 / filler.size), level: 9) * megabytes)
  end
end
