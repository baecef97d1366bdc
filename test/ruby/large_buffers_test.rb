# frozen_string_literal: true

require_relative "test_helper"

# Where objects are sampled, their large buffers are estimated from the sample of malloc's blocks.
# Bounds are three stated errors wide, which is nearly six standard errors.
class LargeBuffersTest < SlotlightTest
  PROGRAM = File.join(PROGRAMS, "rare_big_objects.rb")
  CLASSES = { "String" => %w[body note], "Array" => %w[list], "Hash" => %w[index] }.freeze

  def test_a_few_big_objects_among_many_small_ones_are_within_the_stated_error
    allocated, live = truth
    succeed(*run_command("--alloc=sampled"), RUBY, PROGRAM)

    { allocations: allocated, live: }.each do |view, bytes|
      rows = report(view:)["rows"]

      bytes.each { |name, size| assert_estimates size, rows.find { |row| row["method"] == "Object##{name}" }, view }
    end
    classes = report(view: :allocations, by: :class)["rows"].to_h { |row| [row["name"], row] }

    CLASSES.each { |name, sites| assert_estimates allocated.values_at(*sites).sum, classes[name] }
  end

  def test_the_error_of_big_objects_is_small_in_sampled_and_light_mode
    %w[sampled light].each do |mode|
      record("200_000.times { |i| 'x' * ((i % 2000).zero? ? 2_000_000 : 100) }", "--alloc=#{mode}")
      total = report(view: :allocations)["total"]

      assert_in_epsilon 236_000_000, total["bytes"], 0.15
      assert_operator total["bytes_error"], :<, total["bytes"] / 4
    end
  end

  # With one object in two sampled, counting a buffer in both ways would double it.
  def test_a_buffer_counts_once_when_it_is_shared_grown_or_carried_into_a_later_piece
    source = "$kept = Array.new(20) { (+'').tap { |text| 8.times { text << ('x' * 1_000_000) } } }\nGC.start\n" \
             "$tails = $kept.map { _1[1..] }\n3.times { sleep 0.6; GC.start }\n" \
             "require 'objspace'\nprint ObjectSpace.memsize_of_all(String)"
    bytes = Integer(record(source, "--alloc=sampled", "--interval=2", "--rotate-time=1s").out)
    pieces = recordings.sort_by { _1[/\d+/].to_i }

    assert_operator pieces.size, :>, 1
    [pieces, pieces.last(1)].each { assert_in_epsilon bytes, report(*_1, view: :live).dig("total", "bytes"), 0.05 }
  end

  # What the second half of the run gained is about half of what is kept, by whichever clock.
  def test_growth_has_the_few_big_objects_of_a_site_that_leaks_small_ones
    source = "def body(big) = 'x' * (big ? 2_000_000 : 30)\n$kept = []\n" \
             "50.times { $kept << body(true); 4000.times { $kept << body(false) }; 60_000.times { 'page' * 8 } }"
    record(source, "--alloc=sampled")
    row = report(view: :growth)["rows"].first

    assert_equal "Object#body", row["method"]
    assert_includes 20_000_000..90_000_000, row["bytes"]
    assert_operator row["bytes_error"], :<, row["bytes"] / 4
    assert_equal %w[growth Object#body], report["findings"].first.values_at("kind", "method")
  end

  def test_without_blocks_the_sampled_objects_keep_their_buffers
    record("$kept = Array.new(4000) { 'x' * 10_000 }", "--alloc=sampled", "--interval=2", "--native=off")

    assert_in_epsilon 40_200_000, report(view: :live).dig("total", "bytes"), 0.1
  end

  def test_buffers_that_a_killed_process_had_not_swept_are_not_live
    source = "300.times { 'x' * 3_000_000 }\nGC.start(immediate_sweep: false)\nsleep 0.3\nProcess.kill(:KILL, $$)"
    execute(*run_command("--alloc=sampled"), RUBY, write("main.rb", source))

    assert_operator report(view: :live).dig("total", "bytes"), :<, 7_000_000
  end

  private

  def truth
    sites = succeed(RUBY, PROGRAM, "truth").out.lines.map(&:split)
    [1, 2].map { |column| sites.to_h { [_1[0], Integer(_1[column])] } }
  end

  # A sample of a few blocks that comes out low states too small an error, so eight blocks' worth is added.
  def assert_estimates(bytes, row, message = nil)
    assert_in_delta bytes, row["bytes"], (3 * row["bytes_error"]) + 4_000_000, "#{message} #{row}"
  end
end
