# frozen_string_literal: true

require "minitest"
require_relative "allowance"

module Slotlight
  # Every minitest test has these. docs/regressions.md describes them.
  module Assertions
    #   assert_allocations(objects: 20, bytes: 4000) { cart.total }
    #   assert_allocations(live_objects: 0, of: Session) { get "/" }
    def assert_allocations(message = nil, **limits, &)
      excess = Allowance.new(**limits).excess_of(&)
      assert excess.nil?, message(message, "") { excess }
    end
  end
end

Minitest::Assertions.include(Slotlight::Assertions)
Slotlight.__send__(:label_tests)
