# frozen_string_literal: true

require_relative "push_helper"

class PushRestartsTest < PushTest
  def test_a_recording_is_sent_once_whatever_it_is_called_and_however_it_is_named
    record_as("a.slot")
    record_as("b.slot")
    push_well("a.slot")
    push_well("b.slot")
    File.rename(path("a.slot"), path("c.slot"))
    FileUtils.cp(path("b.slot"), path("a.slot"))

    assert_one_line(/0 sent now, 2 sent before, 0 not sent/, push_well(@dir, "c.slot", url: "#{@server.url}/"))
    record_as("b.slot")
    push_well("b.slot")

    assert_equal [3, 1500], [@server.requests.size, stored("Session")]
  end

  def test_each_server_gets_its_own_and_the_state_can_lie_elsewhere
    Dir.mkdir(path("files"))
    record_as("files/a.slot")
    other = mock
    [@server, other, @server].each { push_well("files", "--state=state", url: _1.url) }

    assert_equal [1, 1], [@server.requests.size, other.requests.size]
    assert_equal ["a.slot"], Dir.children(path("files"))
  end

  def test_after_a_kill_only_the_request_without_an_answer_is_repeated
    record("#{SESSIONS}sleep 0.05", "--alloc=exact", "--time=wall")
    @server.meddler = ->(_) { :mute if @server.requests.size == 2 }
    pusher = start_push(".", "--timeout=600")
    wait_until { @server.profiles.size == 2 }

    assert_one_line(/another slotlight push/, push_badly("out.slot"))
    stop(pusher, :KILL)

    assert_match(/may have arrived already/, push_well("."))
    assert_equal(%w[memory wall wall], @server.profiles.map { _1.labels["__name__"] })
    assert_equal(*@server.requests.last(2).map(&:body))
    assert_equal reported("self_ns", view: :time), @server.total("wall:wall:nanoseconds:wall:nanoseconds")
  end

  def test_kills_at_any_moment_lose_nothing_and_repeat_nothing_unannounced
    record("class Session; end\n40.times { Process.wait(fork { 10.times { Session.new } }) }")
    25.times do
      pusher = start_push(".", "--watch")
      sleep rand * 0.06
      stop(pusher, :KILL)
    end
    said = push_well(".") + push_log

    assert_equal [400, reported("objects", *recordings)], [stored("Session"), @server.total(OBJECTS)]
    assert_operator @server.requests.size - recordings.size, :<=, said.scan("may have arrived").size
  end

  def test_a_file_is_sent_only_once_its_process_is_gone_even_if_that_was_killed
    launcher, pid = record_in_background("#{SESSIONS}GC.start\nputs $$\ngets\n90.times { Session.new }\nGC.start\n" \
                                         "Process.kill(:KILL, $$)", in: (input = IO.pipe).first)
    FileUtils.cp(path("out.slot"), path("copy.slot"))

    assert_one_line(/out.slot is still being written/, push_well("."))
    File.delete(path("copy.slot"))
    pusher = start_push("out.slot", "--watch")
    input.last.puts
    finish(launcher)
    wait_until { push_log.include?("sent out.slot") }

    assert_predicate stop(pusher), :success?
    assert_equal 590, stored("Session", pid: pid.chomp, incomplete: "true")
    assert_match(/ended by a kill/, push_log)
  end

  def test_a_watcher_waits_for_a_copy_to_be_whole
    record_as("whole")
    File.binwrite(path("a.slot"), File.binread(path("whole"), File.size(path("whole")) / 2))
    record_as("b.slot")
    pusher = start_push(".", "--watch")
    wait_until { push_log.include?("b.slot") }
    FileUtils.cp(path("whole"), path("a.slot"))
    stop(pusher)

    assert_equal 1000, stored("Session")
  end

  def test_a_recording_that_goes_before_it_is_sent_is_reported_once
    pid = record("puts $$").out.chomp
    @server.meddler = ->(_) { [429] }
    push_badly(".", "--retries=0")
    @server.meddler = nil
    record(SESSIONS)

    assert_match(/warning: a recording of pid #{pid} left .* before being sent;/, push_well("."))
    refute_match(/warning/, push_well("."))
  end

  def test_the_state_stays_small_and_keeps_what_is_still_there
    record(SESSIONS)
    push_well(".")
    later = (Time.now.to_i + 1) * (10**9)
    File.write(receipts, "#{Array.new(5000) { "1 #{_1 + 1} #{later} 0 1 0 sent\n" }.join}7 7 7 0", mode: "a")
    2.times { push_well(".") }

    assert_operator File.readlines(receipts).size, :<=, 1002
    assert_equal 1, @server.requests.size
  end

  def test_damaged_state_is_not_taken_for_none
    record(SESSIONS)
    push_well(".")
    File.write(receipts, File.read(receipts).sub("waiting", "what"))

    assert_one_line(/slotlight-push-\h+:2: .* is damaged/, push_badly("."))
    assert_equal 1, @server.requests.size
  end
end
