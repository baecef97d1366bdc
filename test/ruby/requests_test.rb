# frozen_string_literal: true

require_relative "time_helper"

# Labels count how often they were entered, and so have figures for each request.
class RequestsTest < TimeTest
  ITEMS = "class Item; def self.make(count) = count.times { new }; end\n"

  def test_a_rare_wasteful_route_comes_before_a_popular_one
    record(<<~RUBY)
      #{ITEMS}$kept = []
      200.times { Slotlight.label(route: "popular") { Item.make(100) } }
      [1000, 9000, 2000].each { |count| Slotlight.label(route: "wasteful") { Item.make(count); $kept << "x" * 50_000 } }
    RUBY
    popular, wasteful = labels(class: "Item").values_at("route=popular", "route=wasteful")
    all = labels["route=wasteful"]

    assert_equal([[200, 100], [3, 4000]], [popular, wasteful].map { [_1["count"], _1.dig("per_request", "objects")] })
    assert_in_delta 9000, all.dig("worst", "objects"), 20
    assert_in_delta 50_000, all.dig("per_request", "retained_bytes"), 500
    assert_equal 0, labels.dig("(no label)", "count")
    assert_match(/^ +3 +4,00\d +9,0\d\d .*route=wasteful\n +200 +100 .*route=popular\n\z/,
                 slotlight("report", "out.slot", "--by", "label").out)
  end

  def test_cpu_time_is_the_requests_own_in_every_mode
    %w[exact light off].each do |mode|
      spent = JSON.parse(record(CLOCKS + <<~RUBY, "--alloc=#{mode}").out)
        other = Thread.new { loop { spin(0.01) } }
        [0.02, 0.1].each do |seconds|
          Slotlight.label(job: "outer") do
            measure(seconds) { spin(seconds); GC.start }
            sleep 0.05
            Slotlight.label(step: "inner") { spin(0.05) }
          end
        end
      RUBY
      outer = labels(view: :gc)["job=outer"]

      assert_in_delta spent.values.sum / 2, outer.dig("per_request", "cpu_ns") / 1e9, 0.005, mode
      assert_in_delta spent["0.1"], outer.dig("worst", "cpu_ns") / 1e9, 0.005, mode
      assert_operator outer.dig("worst", "wall_ns"), :>, 2e8
      assert_equal outer["pause_ns"] / 2.0, outer.dig("per_request", "gc_ns")
    end
  end

  def test_threads_that_interleave_keep_their_own_objects
    record(<<~RUBY)
      #{ITEMS}[100, 3000].map do |count|
        Thread.new { 5.times { Slotlight.label(size: count) { 10.times { Item.make(count); Thread.pass } } } }
      end.each(&:join)
    RUBY

    assert_in_delta 1000, labels.dig("size=100", "worst", "objects"), 20
    assert_in_delta 30_000, labels.dig("size=3000", "worst", "objects"), 20
  end

  def test_only_entering_a_label_counts
    record(<<~RUBY)
      #{ITEMS}2.times do
        Slotlight.label(job: "a") do
          Slotlight.label(job: "a") { Item.make(1) }
          labels = Slotlight.labels
          Thread.new { Slotlight.with_labels(**labels) { Item.make(10) } }.join
        end
      end
      begin; Slotlight.label(job: "failing") { Item.make(1); raise "planned" }; rescue; end
    RUBY

    assert_equal({ "job=a" => [2, 22], "job=failing" => [1, 1] },
                 labels(class: "Item").transform_values { _1.values_at("count", "objects") })
  end

  def test_fibers_that_take_turns_get_no_cpu_time_of_each_others
    record(<<~RUBY)
      #{ITEMS}scheduler = Object.new
      %i[block unblock io_wait kernel_sleep fiber_interrupt].each { |name| scheduler.define_singleton_method(name) { |*| } }
      Fiber.set_scheduler(scheduler)
      fibers = Array.new(2) { Fiber.new { Slotlight.label(job: "a") { Item.make(5); Fiber.yield } } }
      2.times { fibers.each(&:resume) }
    RUBY
    row = labels(class: "Item")["job=a"]

    assert_equal [2, 5, nil], [row["count"], *row["per_request"].values_at("objects", "cpu_ns")]
  end

  def test_very_many_are_all_counted_in_a_small_file
    record("#{ITEMS}400_000.times { |i| Slotlight.label(route: i % 4) { Item.make(i == 399_998 ? 500 : 1) } }",
           "--native=off")

    assert_equal([100_000] * 4, labels(class: "Item").values.map { _1["count"] })
    assert_in_delta 500, labels.dig("route=2", "worst", "objects"), 5
    assert_operator File.size(path("out.slot")), :<, 2_000_000
  end

  def test_filters_forks_rotation_and_a_kill_keep_the_counts
    execute(*run_command("--rotate-size=20kB"), RUBY, write("main.rb", <<~RUBY))
      #{ITEMS}def serve(count) = count.times { Slotlight.label(route: "a") { Item.make(100) }; GC.start if _1 % 100 == 0 }
      Slotlight.label(role: "parent") { Process.wait(fork { Slotlight.with_labels(role: nil) { serve(7) } }) }
      Thread.new { Thread.current.name = "side"; serve(30) }.join
      serve(2000)
      Process.kill(:KILL, $$)
    RUBY
    counts = [{}, { thread: "side" }].map { labels(".", class: "Item", **_1).dig("route=a", "count") }

    assert_operator recordings.size, :>, 3
    assert_equal [2037, 30], counts
  end

  def test_a_range_has_the_requests_that_ended_in_it
    record("#{ITEMS}[3, 5].each { |n| n.times { Slotlight.label(route: 'a') { Item.make(1) } }; sleep 1.5 if n == 3 }")
    middle = "#{(report.dig("processes", 0, "duration_ns") / 1e6).to_i - 1000}ms"

    assert_equal([3, 5], [{ to: middle }, { from: middle }].map { labels(**_1).dig("route=a", "count") })
  end

  private

  def labels(*files, view: :allocations, **options)
    report(*files, view:, by: :label, **options)["rows"].to_h { [_1["name"], _1] }
  end
end
