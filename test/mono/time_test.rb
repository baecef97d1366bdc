# frozen_string_literal: true

require_relative "mono_helper"

class MonoTimeTest < MonoTest
  def test_cpu_shares_match_the_programs_clocks_and_poll_is_not_interrupted
    measured = JSON.parse(record_mono("Clocks", flags: ["--time=cpu"]).out)

    assert_shares measured.except("nap"), seconds(by: :method)
    assert_operator seconds(by: :method).fetch("Clocks.Nap", 0), :<, 0.02
  end

  def test_a_sleeping_thread_gets_wall_time_and_poll_is_not_interrupted
    measured = JSON.parse(record_mono("Clocks", flags: ["--time=wall", "--alloc=exact", "--report=profile.txt"]).out)

    assert_in_delta measured["nap"], seconds(by: :method).fetch("Clocks.Nap"), 0.1
    assert_operator share_of("blocked", threads.fetch("sleeper")), :>, 0.9
    assert_match(/^Thread \d+.*sleeper.*Clocks\.poll.*exit status 0/m, File.read(path("profile.txt")))
  end

  def test_compile_time_is_by_method
    record_mono("Everywhere", flags: ["--time=cpu"])
    made = report(view: :jit, match: "^Made[0-9]+$")

    assert_equal 300, made.dig("total", "compiled_methods")
    made["rows"].each { assert_operator _1["compile_ns"], :>, 0 }
  end
end
