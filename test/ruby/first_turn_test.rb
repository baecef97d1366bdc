# frozen_string_literal: true

require_relative "time_helper"

# A new thread waits for the GVL before it runs any code.
class FirstTurnTest < TimeTest
  # The creator can lose the GVL at any call, so only a time that it takes afterwards is sure to be in the wait.
  START = <<~RUBY
    CREATED, BEGAN = {}, {}
    def start(name, &work)
      Thread.new { BEGAN[name] = wall; Thread.current.name = name; work&.call }.tap { CREATED[name] = wall }
    end
    def waits = BEGAN.to_h { |name, began| [name, began - CREATED[name]] }
    at_exit { SPENT.update(waits) }
  RUBY

  def test_each_thread_has_its_wait_behind_the_others
    # The main thread can lose the GVL amid a batch, which shortens the queue. Then there is another batch.
    waits = profile(:wall, <<~RUBY)
      #{START}
      count = 0
      Array.new(12) { start("new \#{count += 1}") { spin(0.06) } }.each(&:join) until waits.values.sum > 3
    RUBY
    found = threads
    # A thread can lose the GVL again before its first line, and on 3.1 that second wait counts as blocked.
    states = VERSION < 3.2 ? %w[gvl_wait blocked] : %w[gvl_wait]

    assert_operator waits.values.sum, :>, 3
    waits.each do |name, wait|
      assert_operator found.dig(name, "state_ns").values_at(*states).sum / 1e9, :>, wait - 0.15, name
      assert_operator found.dig(name, "total_ns"), :<, found.dig(name, "end_ns") - found.dig(name, "start_ns") + 1e7
    end
  end

  def test_a_wait_behind_one_long_c_call_counts_and_the_time_before_it_does_not
    waits = profile(:wall, <<~RUBY)
      #{START}
      numbers = Array.new(3_000_000) { rand }
      sleep 0.5
      thread = start("new")
      numbers.sort!
      thread.join
    RUBY

    assert_in_delta waits["new"], threads.dig("new", "state_ns", "gvl_wait") / 1e9, 0.15
  end

  def test_threads_are_numbered_in_the_order_of_their_creation
    ids = profile(:wall, "SPENT['ids'] = Array.new(8) { Thread.new { Thread.current.native_thread_id } }.map(&:value)")

    assert_equal(ids["ids"], threads.values_at(*(2..9).map { "thread #{_1}" }).map { _1["tid"] })
  end

  def test_a_wait_is_no_cpu_time
    profile(:cpu, "#{START}thread = start('new') { spin(0.05) }; spin(0.3); thread.join")

    assert_equal 0, threads.dig("new", "state_ns", "gvl_wait")
  end

  def test_threads_that_never_get_a_turn_have_their_wait
    result = run_with_api(<<~RUBY)
      #{CLOCKS}
      Slotlight.record(output: "out.slot", time: :wall) do
        Array.new(40) { Thread.new { spin(0.02) } }
        measure("wait", :wall) { spin(0.03) }
      end
    RUBY
    others = threads.except("main").values

    assert_equal 40, others.size, result.out
    assert(others.all? { _1.dig("state_ns", "gvl_wait").positive? })
  end
end
