# frozen_string_literal: true

require_relative "test_helper"

# Each case prints "ok", and its `expect` line gives the exact count of one class.
class CasesTest < SlotlightTest
  Dir.glob("#{PROGRAMS}/cases/*.rb").product(JITS).each do |file, jit|
    name = "#{File.basename(file, ".rb")}#{"_under_yjit" if jit.any?}"

    define_method(:"test_#{name}_gives_its_exact_counts") do
      result = succeed(*run_command, RUBY, *jit, file)

      assert_equal "ok\n", result.out
      file.end_with?("ractor_collected.rb") && VERSION < 4 ? assert_right_or_warned(file) : assert_exact(file, result)
    end
  end

  Dir.glob("#{PROGRAMS}/cases/*.rb").each do |file|
    define_method(:"test_#{File.basename(file, ".rb")}_is_unharmed_by_sampling_and_public_stacks") do
      assert_equal "ok\n", succeed(*run_command("--alloc=sampled", "--interval=7", "--stacks=public"), RUBY, file).out
    end
  end

  def test_an_overflow_of_the_machine_stack_is_raised_and_the_gap_is_reported
    assert_equal "ok\n", succeed(*run_command, RUBY, "#{PROGRAMS}/machine_stack_overflow.rb").out
    assert_equal 5000, objects_of("AfterOverflowItem")
    assert_warns(/missed \d+ of the objects, because the machine stack was nearly full/)
  end

  private

  def expectation(file, kind)
    pattern = /^# #{kind}: (?<name>\w+) allocated=(?<allocated>\d+)( live=(?<live>\d+))?/
    pattern.match(File.read(file, encoding: "UTF-8"))
  end

  def assert_exact(file, result)
    expected = expectation(file, "expect")

    assert_empty result.err
    assert_equal expected[:allocated].to_i, objects_of(expected[:name])
    assert_children(expectation(file, "expect-children"), expected)
    return unless expected[:live]

    assert_equal expected[:live].to_i, objects_of(expected[:name], view: :live)
    assert_empty flaws
  end

  def assert_children(expected, of_parent)
    return unless expected

    children = recordings - ["out.slot"]

    assert_equal expected[:allocated].to_i, objects_of(expected[:name], *children)
    assert_equal 0, objects_of(of_parent[:name], *children)
  end

  def assert_right_or_warned(file)
    expected = expectation(file, "expect")

    assert_warns(/Ractor/)
    assert_equal RACTORS_END_RECORDING ? 1000 : expected[:allocated].to_i, objects_of(expected[:name])
  end
end
