# frozen_string_literal: true

require_relative "test_helper"

# What a recording costs in disk and memory, and what it must not hold.
class FootprintTest < SlotlightTest
  PEAK_KB = 'puts File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]'

  def test_the_file_takes_under_two_bytes_an_allocation
    succeed(*run_command, RUBY, "#{WORKLOADS}/request.rb")

    assert_operator File.size(path("out.slot")), :<, 2 * report.dig("total", "objects")
  end

  def test_a_live_object_costs_at_most_32_bytes
    assert_operator extra_bytes("$kept = Array.new(3_000_000) { Object.new }"), :<, 10_000_000 + (32 * 3_000_000)
  end

  def test_dead_threads_and_classes_cost_nothing
    sites = Array.new(20) { "klass.new" }.join("\n")
    extra = extra_bytes(<<~RUBY)
      20_000.times { |i| klass = Class.new; Thread.new { #{sites} }.join; GC.start if i % 100 == 0 }
    RUBY

    assert_operator extra, :<, 10_000_000
    assert_equal 400_000, objects_of("(anonymous Object)")
  end

  def test_no_string_contents_or_arguments_are_stored
    succeed(*run_command, RUBY, write("main.rb", '$kept = ["top-secret" * 9, ARGV[0].to_sym, { ARGV[0] => 1 }]'),
            "hunter2")

    refute_match(/top-secret|hunter2/n, File.binread(path("out.slot")))
  end

  private

  def extra_bytes(source)
    profiled = record("#{source}\n#{PEAK_KB}").out.to_i
    (profiled - succeed(RUBY, "main.rb").out.to_i) * 1024
  end
end
