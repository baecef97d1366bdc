# frozen_string_literal: true

require_relative "test_helper"

# What the tests of `slotlight heap` share.
module HeapHelper
  private

  def heap(file = "out.slot", **options)
    flags = options.flat_map { |name, value| value == true ? "--#{name}" : ["--#{name}", value.to_s] }
    JSON.parse(succeed(SlotlightTest::COMMAND, "heap", file, "--json", *flags).out)
  end

  # The objects that each path holds.
  def holdings(...) = heap(...)["rows"].to_h { |row| row.values_at("name", "objects") }

  def first_holding(...) = holdings(...).first

  def sizes_by_class(file = "out.slot") = heap(file)["rows"].to_h { [_1["name"], _1.values_at("objects", "bytes")] }

  def assert_refused(pattern, *arguments)
    result = slotlight("heap", *arguments)

    assert_equal [2, ""], [result.status.exitstatus, result.out]
    assert_one_line pattern, result.err
  end
end
