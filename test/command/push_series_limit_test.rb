# frozen_string_literal: true

require "net/http"
require_relative "push_helper"

# What is stored is summed as it is before compaction, when a repeat still counts.
class PushSeriesLimitTest < PushTest
  CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"
  PAGES = (1..12).to_h { [_1.to_s, _1 * 100] }.freeze
  SHOP = <<~RUBY.freeze
    require #{File.join(LIB, "slotlight").dump}
    class Session; end
    def spin(stop = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.1)
      nil until Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) > stop
    end
    (1..12).each { |page| Slotlight.label(page:) { (page * 100).times { Session.new } } }
    Slotlight.label(page: 1) { spin }
    spin
  RUBY

  def setup
    super
    record(SHOP, "--alloc=exact", "--time=cpu")
    @server.series_limit = 41
  end

  def test_the_mock_keeps_the_label_groups_before_the_one_that_finds_no_room
    succeed(COMMAND, "export", "out.slot", "--format=pprof", "-o", "whole.pb.gz")
    labels = { "__name__" => "memory", "service_name" => "shop" }
             .map { |name, value| field(1, field(1, name) + field(2, value)) }
    body = field(1, labels.join + field(2, field(1, File.binread(path("whole.pb.gz")))))
    answer = Net::HTTP.new("127.0.0.1", URI(@server.url).port, nil)
                      .post(PyroscopeMock::PATH, body, "Content-Type" => "application/proto")

    assert_equal ["429", 41 / @server.profiles.first.types.size], [answer.code, @server.profiles.size]
  end

  def test_retries_and_restarts_count_nothing_twice_and_the_time_is_sent
    assert_match(/left for later, with \d+ of its \d+ requests unsent: .*series limit.*trying again/m,
                 push_badly("out.slot", "--retries=1"))
    assert_equal reported("self_ns", view: :time), sum_of(CPU)
    assert_equal [PAGES["12"], 0], sessions_by_page.values_at("12", "2")
    [41, 50, 57].each do |limit|
      @server.series_limit = limit
      push_badly("out.slot", "--retries=0")
    end

    assert_all_arrives_once
  end

  def test_a_full_server_is_asked_once_for_each_retry
    push_badly("out.slot", "--retries=0")
    @server.requests.clear
    push_badly("out.slot", "--retries=1")

    assert_equal 2, @server.requests.size
  end

  def test_what_was_accepted_after_a_request_that_was_not_is_remembered_through_a_kill
    @server.series_limit = 5000
    full = [429, {}, "Maximum active series limit exceeded (1/1)"]
    @server.meddler = ->(_) { @server.requests.size == 12 ? sleep_until_killed : (full if @server.requests.size.odd?) }
    pusher = start_push("out.slot", "--timeout=600")
    wait_until { @server.requests.size == 12 }
    stop(pusher, :KILL)
    @is_killed = true
    @server.meddler = ->(_) { full }
    push_badly("out.slot", "--retries=0")
    @server.meddler = nil

    assert_all_arrives_once
  end

  def test_a_rate_limit_or_a_refusal_part_way_repeats_nothing
    @server.series_limit = 5000
    answers = { 3 => [429, {}, "push rate limit (4 MiB) exceeded"], 6 => [400, {}, "label value too long"] }
    @server.meddler = ->(_) { answers[@server.requests.size] }

    assert_match(/trying again.*refused in part: .*too long/m, push_badly("out.slot"))
    assert_equal @server.requests.size - 2, @server.profiles.size
    assert_all_arrives_once("--retry-refused")
  end

  def test_a_watcher_sends_other_files_meanwhile_and_the_rest_once_there_is_room
    @server.series_limit = 5000
    @server.meddler = ->(request) { [429, {}, "series limit exceeded"] if request.body.include?("process_cpu") }
    pusher = start_push(".", "--watch")
    wait_until { push_log.include?("out.slot is left for later") }
    succeed(COMMAND, "run", "-q", "-o", "other.slot", "--alloc=off", "--", RUBY, "-e", "GC.start")
    wait_until { push_log.include?("sent ./other.slot") }
    @server.meddler = nil
    wait_until { push_log.include?("sent ./out.slot") }

    assert_predicate stop(pusher), :success?
    assert_all_arrives_once
  end

  def test_labels_that_make_one_series_are_one_group_and_estimates_keep_their_total
    record(<<~RUBY, "--alloc=sampled")
      require #{File.join(LIB, "slotlight").dump}
      [{ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 1, b: 2, c: "" }, { c: "" }].each do |labels|
        Slotlight.label(labels) { 50_000.times { Object.new } }
      end
    RUBY
    push_well("out.slot")

    assert_equal [2, reported("objects"), reported("bytes")],
                 [@server.requests.size, @server.total(OBJECTS), @server.total(BYTES)]
  end

  private

  def field(number, bytes)
    digits = bytes.bytesize.digits(128)
    [(number << 3) | 2, *digits[..-2].map { _1 | 128 }, digits.last].pack("C*") + bytes.b
  end

  def sleep_until_killed
    sleep 0.01 until @is_killed
    [503]
  end

  def rows_of(type)
    @server.profiles.select { _1.types.include?(type) }
           .flat_map { |profile| profile.samples.map { [_1, _1.figures[profile.types.index(type)]] } }
  end

  def sum_of(type) = rows_of(type).sum(&:last)

  def sessions_by_page
    rows_of(OBJECTS).each_with_object(Hash.new(0)) do |(sample, objects), sums|
      sums[sample.labels["page"]] += objects if sample.stack.last == "Session"
    end
  end

  def assert_all_arrives_once(*flags)
    @server.series_limit = 5000
    push_well("out.slot", *flags)

    assert_equal PAGES, sessions_by_page
    assert_equal [reported("bytes"), reported("self_ns", view: :time)], [sum_of(BYTES), sum_of(CPU)]
    assert_no_repeats
  end
end
