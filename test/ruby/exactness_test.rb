# frozen_string_literal: true

require_relative "test_helper"

# Counts, sizes and stacks against what Ruby itself says.
class ExactnessTest < SlotlightTest
  def test_the_total_equals_the_change_in_gc_stat
    JITS.each do |jit|
      result = run_with_api(<<~RUBY, ruby: jit)
        require "#{WORKLOADS}/rdoc"
        def measure(scale)
          before = GC.stat(:total_allocated_objects)
          Workload.run(scale) if scale
          GC.stat(:total_allocated_objects) - before
        end
        measure(nil)
        work = proc { |scale| measure(scale || $scale) }
        work.call
        $scale = 0.1
        puts Slotlight.record(output: "out.slot", &work)
      RUBY

      assert_operator result.out.to_i, :>, 100_000
      assert_equal result.out.to_i, report.dig("total", "objects")
      assert_empty flaws
    end
  end

  def test_counts_and_live_bytes_agree_line_by_line_with_objspace
    expected = JSON.parse(succeed(RUBY, "-I#{LIB}", "#{PROGRAMS}/beside_objspace.rb", "#{WORKLOADS}/rdoc.rb").out)

    counts, live = expected.values_at("counts", "live").map do |lines|
      lines.select { |site, _| site.include?("/rdoc/") }
    end
    objects = tally("live.slot", view: :live, match: "/rdoc/").reject { |_, count| count.zero? }

    assert_operator counts.size, :>, 100
    assert_equal counts, tally("allocations.slot", match: "/rdoc/")
    assert_operator live.size, :>, 10
    assert_equal live.transform_values(&:size), objects
    assert_same_but_for_moved_buffers live, tally("live.slot", view: :live, match: "/rdoc/", of: "bytes")
  end

  %w[request rdoc churn shifting].product(JITS).each do |workload, jit|
    define_method(:"test_the_fast_stack_equals_rb_profile_frames_on_#{workload}#{"_under_yjit" if jit.any?}") do
      scale = ENV.fetch("CHECKED_SCALE", workload == "shifting" ? "0.01" : "0.1")
      succeed(*run_command("--stacks=checked"), RUBY, *jit, "#{WORKLOADS}/#{workload}.rb", env: { "SCALE" => scale })

      assert_equal "checked", report.dig("processes", 0, "stacks")
      assert_empty flaws
    end
  end

  def test_bytes_include_what_the_dead_had_malloced
    result = record(<<~RUBY)
      require "objspace"
      def make = "x" * 100_000
      puts ObjectSpace.memsize_of(make)
      999.times { make }
    RUBY
    literals = 1000 * 40

    assert_in_delta (1000 * result.out.to_i) + literals, tally(class: "String", of: "bytes")["main.rb:2"], 200
  end

  def test_hashes_and_structs_have_the_sizes_that_ruby_gives
    result = record(<<~RUBY)
      require "objspace"
      class Table < Hash; end
      class Row < Struct; end
      rows = [1, 2, 3, 4, 8, 9, 77, 78, 79, 128, 200].map { |size| Row.new(*Array.new(size) { :"a\#{_1}" }).new }
      tables = [0, 1, 8, 9, 100].map { |size| Table.new.tap { |table| size.times { table[_1] = 1 } } }
      $kept = [rows, tables].each { |list| list.concat(list.map { _1.dup.tap { |copy| copy.instance_eval { @a = 1 } } }) }
      puts $kept.flat_map { |list| list.map { ObjectSpace.memsize_of(_1) } }.sum
    RUBY
    bytes = tally(view: :live, by: :class, of: "bytes").select { |name, _| name.match?(/Table|anonymous.*Row/) }

    assert_equal result.out.to_i, bytes.values.sum
  end

  def test_a_survivor_has_its_final_size
    result = record(<<~RUBY)
      require "objspace"
      $table = {}
      5.times { |round| 20_000.times { |i| $table[round * 20_000 + i] = i } and GC.start }
      puts ObjectSpace.memsize_of($table)
    RUBY

    assert_equal result.out.to_i, tally(view: :live, class: "Hash", of: "bytes")["main.rb:2"]
  end

  def test_lifetimes_count_the_collections_that_objects_survived
    record(<<~RUBY)
      class Item; end
      GC.disable
      def make(count) = Thread.new { $held = Array.new(count) { Item.new } }.join
      def drop = Thread.new { $held.clear }.join
      { 100 => 0, 200 => 2, 300 => 3, 400 => 16 }.each do |count, collections|
        make(count)
        collections.times { GC.start }
        drop
        GC.start
        GC.disable
      end
      make(500)
    RUBY
    total = report(view: :lifetimes, class: "Item")["total"]

    assert_equal({ "0" => 100, "1-2" => 200, "3-15" => 300, "16+" => 400 }, total["died_after"])
    assert_equal 500, total["live"]
  end

  def test_paths_are_the_slot_sizes
    result = record(<<~'RUBY')
      require "objspace"
      $kept = [1, 100, 300].flat_map { |size| Array.new(size) { "x".ljust(size) } }
      puts $kept.map { |text| ObjectSpace.dump(text)[/"slot_size":(\d+)/, 1] || "40" }.tally.map { _1.join(" ") }
    RUBY
    rows = report(view: :paths, by: :site, class: "String", match: "main.rb:2$")["rows"]
    expected = result.out.lines.to_h { |line| line.split.then { |path, count| [path, count.to_i] } }
    expected["40"] += 401 # the literal

    assert_equal(expected, rows.to_h { |row| row.values_at("path", "objects") })
    assert(report(view: :paths)["rows"].all? { |row| row["name"] == row["path"] })
  end

  def test_the_vms_internal_objects_are_counted
    record("1000.times { |i| eval('proc { }') }")

    assert_operator objects_of("(VM iseq)"), :>=, 2000
  end

  def test_collections_hidden_by_another_tracer_lose_nothing
    record(<<~RUBY)
      require "objspace"
      class Item; end
      ObjectSpace.trace_object_allocations do
        $kept = Array.new(20) { Thread.new { Array.new(20_000) { Item.new }.first(50).dup << 1 }.value }
      end
    RUBY

    assert_equal 400_000, objects_of("Item")
    assert_equal 1000, objects_of("Item", view: :live)
  end

  private

  # `live` has each line's objects: their sizes, and whether their buffers may have come from another line.
  def assert_same_but_for_moved_buffers(live, bytes)
    assert_equal live.values.flatten(1).sum(&:first), bytes.values.sum
    live.each do |line, objects|
      least = objects.sum { |size, may_have_moved| may_have_moved ? 40 : size }

      assert_operator bytes[line], :>=, least, line
    end
  end
end
