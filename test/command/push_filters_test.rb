# frozen_string_literal: true

require_relative "push_helper"

# Filters narrow what is sent, and receipts keep other filters from skipping or doubling any of it.
class PushFiltersTest < PushTest
  LABELLED = <<~RUBY
    class Cart; end
    class Mail; end
    def shop = 300.times { Cart.new }
    Slotlight.label(job: "a") { shop }
    Slotlight.label(job: "b") { 200.times { Cart.new }; 50.times { Mail.new } }
    Thread.new { Thread.current.name = "w"; 20.times { Cart.new } }.join
  RUBY

  # A worker that begins late, and whose first piece has 100 Early, its second nothing, and its third 40 Late.
  PHASES = <<~RUBY
    class Early; end
    class Late; end
    def rotate = (count = Dir["*.slot"].size; (sleep 0.05; GC.start) while Dir["*.slot"].size == count)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    sleep 0.5
    Process.wait(fork do
      100.times { Early.new }
      2.times { rotate }
      puts Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
      sleep 0.5
      GC.start
      40.times { Late.new }
    end)
  RUBY

  def test_each_filter_narrows_what_is_stored
    record(LABELLED)
    { %w[--label job=b] => [200, 50], %w[--class Mail] => [0, 50], %w[--thread w] => [20, 0],
      %w[--match shop] => [300, 0] }.each do |filter, counts|
      @server = mock
      push_well(".", *filter)

      assert_equal counts, [stored("Cart"), stored("Mail")], filter.inspect
    end
  end

  def test_other_filters_neither_skip_nor_double_a_recording_unsaid
    record(LABELLED)
    push_well(".", "--label", "job=a")

    assert_match(/0 sent now, 1 sent before/, push_well(".", "--label", "job=a"))
    [[], %w[--label job=b]].each { assert_one_line(/out.slot is not sent: .* other filters/, push_badly(".", *_1)) }

    assert_equal 300, stored("Cart")
    push_well(".", "--label", "job=b", "--state", "state", "--tag", "part=b")

    assert_equal 500, stored("Cart")
  end

  def test_a_filter_is_refused_for_what_was_sent_whole
    record(LABELLED)
    push_well(".")

    assert_one_line(/sent before with no filters/, push_badly(".", "--class", "Cart"))
    assert_match(/1 sent before/, push_well(".", "--to", "1d"))
    assert_equal 520, stored("Cart")
  end

  def test_what_a_filter_left_out_is_sent_later
    record("class Cart; end\nProcess.wait(fork { 30.times { Cart.new } })\n500.times { Cart.new }")
    [%w[--label job=none], %w[--from 1d], %w[--pid 1]].each { assert_match(/leave nothing/, push_badly(".", *_1)) }
    push_well(".", "--pid", recordings.first[/\d+/])

    assert_equal 30, stored("Cart")
    push_well(".")

    assert_equal 530, stored("Cart")
    assert_no_repeats
  end

  def test_a_range_is_on_the_clock_of_the_whole_run
    time = "#{record(PHASES, "--rotate-time", "1s").out.to_f + 0.25}s"
    { "--from" => [0, 40], "--to" => [100, 0] }.each do |bound, counts|
      @server = mock
      push_well(".", bound, time)

      assert_equal counts, [stored("Early"), stored("Late")], bound
    end
    assert_equal 1, push_badly(".").scan(/#{recordings.grep(/-\d+\.slot/).first} is not sent/).size
  end
end
