# frozen_string_literal: true

require_relative "malloc_helper"

# What objects own is not native, and only what is really gone is lost.
class MallocOwnersTest < MallocTest
  %w[exact light].each do |mode|
    define_method("test_the_buffers_of_live_objects_are_not_native_in_#{mode}_mode") do
      record(<<~RUBY, "--alloc=#{mode}")
        #{loading}
        require "stringio"
        require "zlib"
        PACKED = Zlib.deflate("z" * 40_000)
        KEPT = Array.new(400) do |index|
          ["x" * 40_000, Array.new(5000), (1..1000).to_h { [_1, _1] }, 7**20_000, Regexp.new("\#{index}" * 3000),
           eval("proc { \#{"a = 1;" * 500} }"), StringIO.new.tap { _1 << PACKED * 500 }, Zlib.inflate(PACKED),
           Allocators.make_reported(40_000)]
        end
      RUBY

      assert_operator report(view: :native).dig("total", "bytes"), :<, 4_000_000
    end
  end

  def test_a_buffer_that_its_object_does_not_report_is_native_and_not_lost
    record("#{loading}KEPT = Array.new(400) { Allocators.make_unreported(64_000) }")

    assert_estimates 25_600_000, native(by: :function)["make_unreported"]
    assert_equal 0, lost["make_unreported"].to_i
  end

  ALLOCATORS.each do |allocator, env|
    define_method("test_only_blocks_with_no_pointer_are_lost_under_#{allocator}") do
      record("#{loading}KEPT = Array.new(20_000) { Allocators.lose_malloc(1280).keep_as_integer(1280) }", env:)

      assert_estimates 25_600_000, lost["lose_malloc"]
      assert_estimates 25_600_000, native(by: :function)["keep_as_integer"]
      assert_equal 0, lost["keep_as_integer"].to_i
    end
  end

  def test_blocks_that_are_freed_by_a_pointer_from_before_the_start_do_not_pile_up
    run_with_api(<<~RUBY)
      #{loading}
      Slotlight.record(output: "out.slot") { 1000.times { Allocators.free_by_early_pointer(1000) } }
    RUBY

    assert_estimates 100_000_000, native(by: :function, of: "allocated_bytes")["free_by_early_pointer"]
    assert_operator native(by: :function)["free_by_early_pointer"], :<, 4_000_000
  end

  def test_nor_are_they_lost_if_their_addresses_never_come_back
    run_with_api(<<~RUBY)
      #{loading}
      Slotlight.record(output: "out.slot") do
        Array.new(20_000) { Allocators.keep_as_integer(4000) }.each { Allocators.release_by_early_pointer(_1) }.fill(0)
      end
    RUBY

    assert_operator report(view: :native).dig("total", "bytes"), :<, 4_000_000
    assert_empty(report["findings"].select { _1["kind"] == "native" })
  end

  def test_a_structure_at_the_end_of_readable_memory_is_read_no_further
    record("#{loading}KEPT = Array.new(4) { Allocators.make_at_edge(8_000_000) }")

    assert_operator report(view: :native).dig("total", "bytes"), :<, 4_000_000
  end

  def test_many_names_of_threads_leave_room_for_those_of_owners
    record(<<~RUBY)
      #{loading}
      Thread.new { 2000.times { Thread.current.name = "job \#{_1}" and Allocators.free_without_gvl(4_000_000) } }.join
      KEPT = Array.new(400) { Allocators.make_reported(64_000) }
    RUBY

    assert_operator report(view: :native).dig("total", "bytes"), :<, 4_000_000
  end

  private

  def lost = native(by: :function, of: "lost_bytes")
end
