# frozen_string_literal: true

# Each reply's buffer counts towards malloc's limit, and each GC looks through a big array.
COUNTS = Array.new(6_000_000, 0)

def encode = COUNTS[0] = "0" * 1_000_000

3000.times { encode }
