# frozen_string_literal: true

require_relative "test_helper"

# `ulimit -v` counts what is only reserved, such as thread stacks and the arenas of glibc's malloc.
class AddressSpaceTest < SlotlightTest
  PROGRAM = <<~'RUBY'
    75.times { Array.new(100) { "x" * 9 }; sleep 0.02 }
    puts File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1]
  RUBY
  MODES = [[], %w[--idle], %w[--probes], %w[--alloc=light], %w[--alloc=off], %w[--alloc=sampled --heap-map],
           %w[--time=cpu], %w[--time=wall --alloc=exact --snapshot --report=out.txt], %w[--max-stacks=100000000],
           %w[--time=wall --rotate-time=1s --max-disk=1MB]].freeze

  MODES.each do |flags|
    define_method("test_starting_adds_at_most_16_mb_with_#{flags.join("_")}") do
      100.times { write("other-#{_1}.slot", "") }
      profiled = record(PROGRAM, *flags).out.to_i

      assert_operator (profiled - succeed(RUBY, "main.rb").out.to_i) * 1024, :<=, 16_000_000
    end
  end

  def test_counters_past_the_first_range_count_exactly
    record(<<~RUBY)
      class Item; end
      def left(depth) = depth.zero? ? Item.new : both(depth - 1)
      def right(depth) = depth.zero? ? Item.new : both(depth - 1)
      def both(depth) = left(depth) && right(depth)
      2.times { both(16) }
    RUBY

    assert_equal({ "Object#left" => 2**17, "Object#right" => 2**17 }, tally(by: :method, class: "Item"))
  end
end
