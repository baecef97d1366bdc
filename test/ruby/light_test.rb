# frozen_string_literal: true

require_relative "test_helper"

class LightTest < SlotlightTest
  LIGHT = %w[--alloc=light].freeze
  SEEDS = Integer(ENV.fetch("SEEDS", 14))

  # The bounds fail by chance less than once in ten thousand runs. SEEDS=200 prints a closer look.
  def test_intervals_hold_the_true_counts_of_steady_sites_bursts_and_long_c_calls
    errors = Array.new(SEEDS) { errors_of_run(_1) }.flatten(1).group_by(&:first).transform_values { _1.map(&:last) }
    print_coverage(errors) if ENV.key?("SEEDS")
    all = errors.values.flatten

    assert_operator all.count { _1.abs <= 1 }, :>=, all.size * 0.7
    assert_operator all.count { _1.abs > 0.15 }, :>=, all.size * 0.4
  end

  def test_estimates_add_up_to_the_true_total_while_few_cycles_are_watched
    total = run_with_api(<<~RUBY).out.to_i
      before = GC.stat(:total_allocated_objects)
      Slotlight.record(output: "out.slot", alloc: :light) do
        900.times { |round| (2000 + round * 5).times { Object.new }; GC.start(full_mark: false) }
      end
      print GC.stat(:total_allocated_objects) - before
    RUBY
    found = report(view: :allocations)
    cycles, watched = found["processes"][0].values_at("cycles_by_chance", "cycles_watched")

    assert_equal [true, []], found.values_at("estimated", "warnings")
    assert_in_epsilon total, found.dig("total", "objects"), 0.002
    assert_includes 20..(cycles / 15), watched
  end

  def test_what_survives_is_followed_while_the_hook_is_off
    record(<<~RUBY, *LIGHT, "--interval=2")
      class Kept; end; class Lost; end
      $kept = []
      400.times do |round|
        $kept << Array.new(500) { Kept.new }
        $lost = Array.new(500) { Lost.new }
        round % 100 == 99 && GC.respond_to?(:compact) ? GC.compact : GC.start(full_mark: round % 10 == 0)
      end
      $lost = nil
    RUBY

    assert_in_epsilon 200_000, objects_of("Kept", view: :live), 0.1
    assert_equal objects_of("Kept"), objects_of("Kept", view: :live)
    assert_equal 0, objects_of("Lost", view: :live)
  end

  # Each range is of 50 cycles, so it has one or two that were watched, or parts of them.
  def test_a_range_has_its_share_of_the_watched_cycles_around_it
    record("class Item; end; GC.disable; 900.times { $last = Array.new(3000) { Item.new }; GC.start }", *LIGHT,
           "--interval=2")
    ranges = times_of_starts.values_at(*400.step(800, 50)).each_cons(2).map { |from, to| { from:, to: } }

    { allocations: 50 * 3000, live: 3000 }.to_a.product(ranges) do |(view, objects), range|
      assert_in_delta objects, report(view:, class: "Item", **range).dig("total", "objects"), objects * 0.2, view
    end
  end

  def test_it_finds_the_leak_in_a_server
    skip "once is enough" unless VERSION.between?(3.35, 3.45)
    succeed(*run_command(*LIGHT, "--interval=10"), RUBY, "#{WORKLOADS}/server.rb", env: { "REQUESTS" => "12000" })

    assert_equal "Audit.record", report(*recordings, view: :growth, by: :method).dig("rows", 0, "name")
  end

  def test_a_child_that_is_forked_in_an_unwatched_cycle_is_watched_from_its_start
    record(<<~RUBY, *LIGHT, "--interval=2")
      class Item; end
      200.times { GC.start(full_mark: false) }
      3.times { GC.start(full_mark: false); Process.wait(fork { 20_000.times { Item.new } }) }
    RUBY

    assert_equal 4, recordings.size
    assert_in_epsilon 60_000, objects_of("Item", *recordings), 0.05
  end

  def test_a_ractor_that_starts_in_an_unwatched_cycle_does_no_harm
    result = record(<<~RUBY, *LIGHT, "--interval=2")
      Warning[:experimental] = false
      $kept = Array.new(200) { GC.start(full_mark: false); Array.new(50) { { a: +"x" } } }
      ractors = Array.new(2) { Ractor.new { 300_000.times.sum { [{ a: _1.to_s }].size } } }
      50.times { Array.new(5000) { +"y" }; GC.start(full_mark: false) }
      print ractors.sum { _1.respond_to?(:value) ? _1.value : _1.take }
    RUBY

    assert_equal "600000", result.out
    assert_warns(/Ractor/) if VERSION < 4
  end

  def test_rotated_pieces_add_up_to_the_whole
    record("class Item; end; 3000.times { 1000.times { Item.new }; GC.start(full_mark: false) }", *LIGHT,
           "--rotate-size=100kB")

    assert_operator recordings.size, :>, 2
    assert_in_epsilon 3_000_000, objects_of("Item", *recordings), 0.01
    assert_in_epsilon 3_000_000, recordings.sum { objects_of("Item", _1) }, 0.1
  end

  private

  def times_of_starts
    collections = report(view: :gc, timeline: true)["timeline"].select { _1["reason"] == "method" }
    collections.map { "#{_1["start_ns"] / 1000}us" }
  end

  # For each site, how far its estimate is from the truth, in its stated errors.
  def errors_of_run(seed)
    truth = succeed(*run_command(*LIGHT), RUBY, "#{PROGRAMS}/bursts.rb", seed.to_s, "1200").out.lines.to_h(&:split)
    allocated, live = %i[allocations live].map { |view| report(view:, by: :method)["rows"].to_h { [_1["name"], _1] } }
    [*truth.map { |name, count| [name, allocated[name], count] }, ["live", live["Object#kept"], truth["Object#kept"]]]
      .map { |name, row, count| [name, row ? (row["objects"] - count.to_i).fdiv(row["objects_error"]) : -9] }
  end

  def print_coverage(errors)
    errors.each do |name, all|
      puts "#{name}: #{all.count { _1.abs <= 1 }} of #{all.size} held"
    end
  end
end
