# frozen_string_literal: true

require_relative "time_helper"

# Waits for the GVL are charged to the code that held it.
class GvlHoldersTest < TimeTest
  PROGRAM = <<~RUBY
    require "zlib"
    # Reading the CPU clock, as spin does, is a system call, and a busy kernel mostly takes the core away there.
    def hog(finish = wall + 0.8, count = 0) = (count += 1 until count % 20_000 == 0 && wall > finish)
    def squeeze(data) = Zlib.deflate(data)
    data = Random.bytes(2_000_000)
    others = [Thread.new { Slotlight.label(job: "zip") { squeeze(data) until $done } },
              Thread.new { Slotlight.label(job: "poll") { sleep 0.001 until $done } }]
    sleep 0.1
    Slotlight.label(job: "hog") { hog }
    $done = true
    others.each(&:join)
  RUBY

  def test_the_holder_is_blamed_and_not_c_code_that_runs_beside_it
    skip "3.1 has no events for the GVL" if VERSION < 3.2
    profile(:wall, PROGRAM)
    waits = report(view: :time).dig("state_ns", "gvl_wait")
    holders = tally(view: :gvl, by: :label, of: "wait_ns")

    assert_in_epsilon waits, holders.values.sum, 0.001
    assert_operator holders["job=hog"], :>, 0.8 * holders.slice("job=hog", "job=zip", "job=poll").values.sum
    assert_equal "Object#hog", report(view: :threads).dig("gvl", "rows", 0, "method")
    assert_match(/by the code that held it.*\n.*\n.*Object#hog/, slotlight(*%w[report out.slot --view threads]).out)
  end

  def test_labels_have_their_states
    skip "3.1 has no events for the GVL" if VERSION < 3.2
    profile(:wall, PROGRAM)
    rows = report(view: :time, by: :label)["rows"].to_h { [_1["name"], _1] }

    assert_operator share_of("gvl_wait", rows["job=poll"]), :>, 0.5
    assert_operator share_of("running", rows["job=hog"]), :>, 0.5
    assert_match(/running .*GVL wait +blocked +label/, slotlight(*%w[report out.slot --view time --by label]).out)
  end

  def test_only_3_1_says_that_it_cannot_tell_waits_apart
    profile(:wall, "Thread.new { spin(0.05) }.join")

    %i[threads gvl summary].each do |view|
      assert_equal VERSION < 3.2, report(view:)["warnings"].any?(/3\.1 waits for the GVL can't be told apart/), view
    end
  end
end
