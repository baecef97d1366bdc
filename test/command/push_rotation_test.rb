# frozen_string_literal: true

require_relative "push_helper"

class PushRotationTest < PushTest
  # It makes 100 sessions at a time, and keeps 10, until the file `name` is there. Then it says how many it made.
  WORK = <<~RUBY
    class Session; end
    def work(name)
      made = 0
      until File.exist?(name)
        90.times { Session.new }
        10.times { ($kept ||= []) << Session.new }
        made += 100
        GC.start
        sleep 0.002
      end
      made
    end
  RUBY

  def test_pieces_of_a_process_and_its_fork_add_up_though_the_watcher_is_killed_again_and_again
    pusher = start_push("out.slot", "--watch")
    launcher, = record_in_background(<<~RUBY, "--rotate-size=20kB")
      #{WORK}
      puts
      child = fork { File.write("child", work("stop")); GC.start; Process.kill(:KILL, $$) }
      File.write("parent", work("stop"))
      Process.wait(child)
    RUBY
    4.times { pusher = restart_after_progress(pusher) }
    write("stop", "")
    finish(launcher)
    made = %w[parent child].sum { File.read(path(_1)).to_i }
    wait_until { stored("Session") >= made }

    assert_predicate stop(pusher), :success?
    assert_equal [made, reported("bytes", *recordings)], [stored("Session"), @server.total(BYTES)]
    refute_match(/before being sent|only piece/, push_log)
  end

  def test_each_piece_has_what_was_alive_at_its_end_and_its_own_time
    before = Time.now
    record_pieces("out.000002.slot", "--rotate-time=1s", "--time=wall", "--alloc=exact")
    push_well(".")
    memory = @server.profiles.select { _1.types.include?(LIVE_OBJECTS) }

    assert_equal(recordings.map { reported("objects", _1, view: :live) },
                 memory.map { |profile| profile.samples.sum { _1.figures[2] } })
    assert_operator memory.first.time_ns / 1e9, :>, before.to_f + 0.9
    assert_equal reported("self_ns", *recordings, view: :time), @server.total("wall:wall:nanoseconds:wall:nanoseconds")
    assert_empty @server.query(OBJECTS, incomplete: "true")
  end

  def test_light_pieces_have_their_reports_estimates
    record_pieces("out.000002.slot", "--alloc=light", "--rotate-time=1s")
    push_well(".")
    expected = recordings.sum { reported("objects", _1) }

    assert_in_delta expected, @server.total(OBJECTS, estimated: "true"), recordings.size
  end

  def test_pieces_that_the_cap_took_are_reported_once_and_the_rest_are_sent
    record("#{WORK}GC.start until Dir['out.0*'].any? && !File.exist?('out.000001.slot')",
           "--max-disk=1MB")
    first = recordings.first[/\d+/].to_i

    assert_match(/warning: pieces? (1 to )?#{first - 1} of pid \d+ left .* before being sent/, push_well("."))
    assert_equal recordings.sum { reported("objects", _1) }, @server.total(OBJECTS)
    refute_match(/warning/, push_well("."))
  end

  def test_only_pieces_that_went_unsent_are_missed
    record_pieces("out.000005.slot", "--rotate-size=20kB")
    Dir.mkdir(path("box"))
    said = [[1, 2], [5]].map do |numbers|
      FileUtils.rm(Dir[path("box/*.slot")])
      FileUtils.mv(numbers.map { path("out.00000#{_1}.slot") }, path("box"))
      push_well("box", "--quiet")
    end

    assert_empty said.first
    assert_one_line(/pieces 3 to 4 of pid/, said.last)
  end

  private

  def record_pieces(last, *flags) = record("#{WORK}work(#{last.dump})", *flags)

  def restart_after_progress(pusher)
    count = @server.requests.size
    wait_until { @server.requests.size > count }
    stop(pusher, :KILL)
    start_push("out.slot", "--watch")
  end
end
