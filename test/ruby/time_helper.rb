# frozen_string_literal: true

require_relative "test_helper"

# Programs here measure themselves, and print their figures as JSON. So a busy machine moves both sides alike.
# It can also hold a tick back by 50 ms, so each program works for so long that this is within the bounds.
class TimeTest < SlotlightTest
  CLOCKS = <<~RUBY
    require "json"
    def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
    def wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    SPENT = Hash.new(0.0)
    def measure(name, clock = :cpu)
      start = send(clock)
      yield
      SPENT[name] += send(clock) - start
    end
    def spin(seconds)
      start = cpu
      until cpu - start >= seconds
        count = 0
        count += 1 while count < 20_000
      end
    end
    at_exit { puts JSON.generate(SPENT) }
  RUBY

  private

  # Returns the seconds that the program measured, by name.
  def profile(mode, source, *flags, **options)
    result = record(CLOCKS + source, "--time=#{mode}", *flags, **options)

    # A busy machine makes each tick dearer. Whether that lowers the rate is no matter of these tests.
    assert_empty result.err.lines.grep_v(/time sampling slowed itself/)
    JSON.parse(result.out)
  end

  def seconds(*files, of: "total_ns", **options)
    tally(*files, view: :time, of:, **options).transform_values { _1 / 1e9 }
  end

  def threads(*files) = report(*files, view: :time)["threads"].to_h { [_1["name"], _1] }

  def share_of(state, thread) = thread.dig("state_ns", state).fdiv(thread["total_ns"])

  def assert_shares(measured, sampled)
    measured.each do |name, spent|
      assert_in_delta spent / measured.values.sum, sampled.fetch(name) / sampled.slice(*measured.keys).values.sum, 0.03,
                      name
    end
  end
end
