# frozen_string_literal: true

require_relative "malloc_helper"

# The hooks are there only while they are wanted, and change nothing that the program can see.
class MallocHooksTest < MallocTest
  HOMES = "puts Allocators.homes.map { File.basename(_1)[/\\A\\w+/] }.join(' ')\n"

  def test_a_start_redirects_malloc_and_a_stop_restores_it_each_time
    result = run_with_api(<<~RUBY)
      #{loading}
      def homes = #{HOMES}
      homes
      %w[first second].each do |name|
        Slotlight.record(output: "\#{name}.slot") do
          homes
          400.times { Allocators.lose_malloc(64_000) }
        end
        homes
      end
    RUBY

    assert_equal ["libc libc", *["slotlight slotlight", "libc libc"] * 2], result.out.lines(chomp: true)
    %w[first.slot second.slot].each { assert_estimates 25_600_000, native(_1, by: :function)["lose_malloc"] }
  end

  def test_a_library_that_was_loaded_during_a_recording_is_restored_too
    result = run_with_api("Slotlight.record(output: 'out.slot') do\n#{loading}#{HOMES}end\n#{HOMES}")

    assert_equal "slotlight slotlight\nlibc libc\n", result.out
  end

  def test_the_imports_are_untouched_unless_malloc_is_sampled
    homes = [%w[--native=off], %w[--alloc=off], %w[--time=cpu], %w[--time=cpu --native=on],
             %w[--alloc=light]].map do |flags|
      record(loading + HOMES, *flags).out.chomp
    end

    assert_equal [*["libc libc"] * 3, *["slotlight slotlight"] * 2], homes
  end

  def test_errno_and_failures_are_as_without_it
    assert_equal "true\n", record("#{loading}p(Array.new(50) { Allocators.keeps_errno(4_000_000) }.all?)").out
  end

  def test_a_child_samples_though_another_thread_had_the_loaders_lock_at_the_fork
    skip "glibc has _dl_find_object from 2.35" if `getconf GNU_LIBC_VERSION`[/\.(\d+)/, 1].to_i < 35
    record(<<~RUBY)
      #{loading}Allocators.hold_loader
      Process.wait(fork { Allocators.lose_calloc(30_000_000) && exit! })
      exit!(true)
    RUBY

    assert_in_delta 30_000_000, native(*recordings, by: :function)["lose_calloc"], 1
  end

  def test_it_stands_down_and_says_so_where_imports_may_not_change
    result = record("#{loading}#{HOMES}KEPT = Array.new(1000) { Object.new }",
                    env: { "LD_PRELOAD" => build("sealed.c") })

    assert_equal "libc libc\n", result.out
    assert_one_line(/malloc is not sampled.*may not change its imports/, result.err)
    assert_warns(/malloc is not sampled/)
    assert_operator objects_of("Object"), :>=, 1000
  end

  def test_the_file_does_not_grow_with_the_number_of_brief_blocks
    record("#{loading}20_000.times { Allocators.keeps_errno(4_000_000) }")

    assert_in_delta 8e10, native(by: :function, of: "allocated_bytes")["keeps_errno"], 1e8
    assert_operator File.size(path("out.slot")), :<, 100_000
  end
end
