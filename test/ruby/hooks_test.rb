# frozen_string_literal: true

require_relative "test_helper"

# A recording, a count and a log share Ruby's hooks, and none may lose an event when another comes or goes.
class HooksTest < SlotlightTest
  PRELUDE = <<~RUBY
    class Item; end
    def work = ($kept ||= []).concat(Array.new(100) { Item.new }).tap { GC.start }
  RUBY

  def test_subscribers_end_in_another_order_than_they_began
    result = run_with_api(<<~RUBY)
      #{PRELUDE}
      require "gc_tracer"
      GC.disable
      counter = Fiber.new { Slotlight.count(keep: 100_000) { Fiber.yield } }.tap(&:resume)
      work
      Slotlight.start(output: "out.slot")
      work
      GC::Tracer.start_logging("log", events: %i[start freeobj], gc_stat: false, gc_latest_gc_info: false)
      work
      p counter.resume.objects.grep(Item).size
      work
      Slotlight.stop
      work
      GC::Tracer.stop_logging
      work
    RUBY

    assert_equal ["300\n", ""], [result.out, result.err]
    assert_equal [300, 300], [objects_of("Item"), objects_of("Item", view: :live)]
    # Three calls of `work`, and the recording's closing GC.
    assert_equal 4, File.readlines(path("log")).grep(/\Astart\t/).size
  end

  def test_a_count_in_a_fiber_that_is_dropped_harms_no_other_subscriber
    record(<<~RUBY)
      #{PRELUDE}
      Thread.new { 20.times { Fiber.new { Slotlight.count(keep: 1000) { Fiber.yield } }.resume } }.join
      3.times { work and GC.compact }
    RUBY

    assert_equal [300, 300], [objects_of("Item"), objects_of("Item", view: :live)]
  end
end
