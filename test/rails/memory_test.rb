# frozen_string_literal: true

require_relative "rails_helper"

# A worker has nearly all of its memory from before its fork.
class RailsMemoryTest < RailsTest
  { "glibc" => [], "jemalloc" => %w[env LD_PRELOAD=libjemalloc.so.2] }.each do |allocator, preload|
    define_method("test_a_workers_memory_is_explained_under_#{allocator}") do
      @shop.start(*preload, *launcher("--alloc=light"))

      200.times { assert_equal "200", get("/products").code }
      @shop.stop

      @shop.workers.each do |pid|
        parts = tally("app-#{pid}.slot", view: :memory, of: "bytes")

        assert_operator parts["unexplained"] + parts["other mappings"], :<, 0.05 * parts.values.sum
        assert_operator parts["compiled code"], :>, 10_000_000
        assert_operator parts["JIT"], :>, 0
      end
    end
  end
end
