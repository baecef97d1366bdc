# frozen_string_literal: true

require_relative "malloc_helper"

# Each kind of memory is found in its own part, and the parts add up to the kernel's figure.
class MemoryViewTest < MallocTest
  RESIDENT = 'puts File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i * 1024'
  STRINGS = "$strings = Array.new(40_000) { 'x' * 1000 }\n"

  ALLOCATORS.each do |allocator, env|
    define_method("test_each_part_has_what_was_put_in_it_under_#{allocator}") do
      resident, code = record(<<~RUBY, "--alloc=light", env:).out.split.map(&:to_i)
        #{loading}#{STRINGS}
        require "objspace"
        $objects = Array.new(1_000_000) { Object.new }
        $code = Array.new(40) { RubyVM::InstructionSequence.compile("a = 1 + 1\\n" * 3000) }
        10.times { Allocators.lose_malloc(4_000_000) }
        GC.start
        #{RESIDENT}
        puts $code.sum { ObjectSpace.memsize_of(_1) }
      RUBY
      parts = tally(view: :memory, of: "growth_bytes")

      assert_in_epsilon resident, report(view: :memory).dig("total", "bytes"), 0.05
      assert_in_epsilon 48_000_000, parts["object buffers"], 0.15
      assert_in_epsilon 41_600_000, parts["live slots"], 0.05
      assert_in_epsilon 40_000_000, parts["native"], 0.15
      assert_in_epsilon code, parts["compiled code"], 0.15
      assert_equal "allocators.so", report(view: :memory).dig("memory", 0, "libraries", 0, "name")
      assert_explained
    end
  end

  def test_stacks_files_and_other_mappings_are_told_apart
    File.write(path("big"), "x" * 20_000_000)
    record(<<~RUBY)
      #{loading}
      Allocators.map_file("big").map_pages(30_000_000)
      done = Queue.new
      $threads = Array.new(20) { Thread.new { Allocators.use_stack(500_000) && (done << 1) && sleep } }
      20.times { done.pop }
    RUBY
    parts = tally(view: :memory, of: "growth_bytes")

    assert_in_epsilon 20_000_000, parts["mapped files"], 0.1
    # The threads' stacks for Ruby's frames are untouched, which only the sample of malloc shows.
    assert_in_delta 30_000_000, parts["other mappings"], 10_000_000
    assert_in_epsilon 10_000_000, parts["stacks"], 0.2
    assert_explained
  end

  def test_memory_that_was_never_touched_is_in_no_part
    record("#{loading}#{STRINGS}Allocators.reserve(500_000_000).map_pages(30_000_000)")

    assert_in_epsilon 40_000_000, parts["object buffers"], 0.2
    assert_operator parts["native"], :<, 8_000_000
    assert_in_epsilon 30_000_000, tally(view: :memory, of: "growth_bytes")["other mappings"], 0.1
  end

  def test_what_was_there_before_the_recording_has_its_part
    run_with_api("#{STRINGS}$big = 'y' * 30_000_000\nSlotlight.record(output: 'out.slot') { Object.new }")

    assert_in_epsilon 70_000_000, parts["object buffers"], 0.05
    assert_operator tally(view: :memory, of: "growth_bytes")["object buffers"].abs, :<, 2_000_000
    assert_explained
  end

  def test_what_a_child_inherits_has_its_part
    record("#{loading}#{STRINGS}10.times { Allocators.lose_malloc(4_000_000) }\nProcess.wait(fork { Object.new })")
    child = (recordings - ["out.slot"]).first

    assert_in_epsilon 40_000_000, parts(child)["object buffers"], 0.1
    assert_in_epsilon 40_000_000, parts(child)["native"], 0.15
    assert_equal "allocators.so", report(child, view: :memory).dig("memory", 0, "libraries", 0, "name")
    assert_operator tally(child, view: :memory, of: "growth_bytes")["native"].abs, :<, 1_500_000
    assert_operator report(child, view: :native).dig("total", "bytes"), :<, 2_000_000
    assert_explained child
  end

  def test_a_peak_that_has_passed_has_its_parts
    record("('x' * 200_000_000).clear")

    assert_in_epsilon 200_000_000, tally(view: :memory, of: "peak_bytes")["object buffers"], 0.05
    assert_operator parts["object buffers"], :<, 2_000_000
  end

  def test_a_killed_process_has_its_last_parts
    launcher, pid = record_in_background("$kept = 'x' * 100_000_000\nputs $$\nsleep")
    wait_until { parts["object buffers"] > 95_000_000 }
    Process.kill(:KILL, pid.to_i)
    finish(launcher)

    assert_in_epsilon 100_000_000, parts["object buffers"], 0.05
    assert_explained
  end

  def test_without_samples_native_memory_is_unexplained_and_the_text_says_why
    record("#{loading}Allocators.lose_malloc(40_000_000)", "--native=off")

    assert_in_epsilon 40_000_000, parts["unexplained"], 0.05
    assert_match(/^ +\d+% +\d+\.\d MB +\S+ MB +unexplained .*without --native on/m,
                 succeed(COMMAND, *%w[report out.slot --view memory]).out)
  end

  def test_a_filter_of_stacks_is_refused
    record("")

    assert_one_line(/whole processes/, slotlight(*%w[report out.slot --view memory --class String]).err)
  end

  private

  def parts(*files) = tally(*files, view: :memory, of: "bytes")

  def assert_explained(*files)
    whole = report(*files, view: :fragmentation).dig("memory", 0, "resident", -1, "resident_bytes")
    all = parts(*files)

    assert_operator all["unexplained"], :<, 0.05 * all.values.sum
    assert_equal report(*files, view: :memory).dig("total", "bytes"), all.values.sum
    assert_operator all.values.sum, :>, 0.9 * whole
  end
end
