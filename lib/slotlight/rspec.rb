# frozen_string_literal: true

require "rspec/expectations"
require_relative "allowance"

module Slotlight
  # Every RSpec example has these. docs/regressions.md describes them.
  module Matchers
    #   expect { cart.total }.to allocate_at_most(objects: 20, bytes: 4000)
    #   expect { get "/" }.to allocate_at_most(live_objects: 0, of: Session)
    def allocate_at_most(**limits) = AllocateAtMost.new(Allowance.new(**limits))
  end

  # RSpec's protocol for a matcher of blocks.
  class AllocateAtMost
    include RSpec::Matchers::Composable

    attr_reader :failure_message

    def initialize(allowance)
      @allowance = allowance
      @is_joined = false
    end

    def matches?(block)
      raise ArgumentError, "give the code to measure as a block: expect { ... }" unless block.respond_to?(:call)

      (@is_joined ? block : @allowance.measuring(block)).call
      @failure_message = @allowance.excess
      @failure_message.nil?
    end

    # Has `matches?` judge the proc that this returns, wherever in its own block that runs.
    def join(block) = @allowance.measuring(block).tap { @is_joined = true }

    def joined? = @is_joined

    def part = @is_joined = false

    def description = "allocate #{@allowance}"

    def failure_message_when_negated = "Expected the block not to #{description}, but it did"

    def supports_block_expectations? = true

    def supports_value_expectations? = false
  end

  # RSpec nests the matchers of an `and` or `or`, so an outer one would count an inner one's objects.
  # This measures the example's own block instead, inside all of them.
  module CompoundMatchers
    def self.unjoined_in(matcher)
      return unjoined_in(matcher.base_matcher) if matcher.is_a?(RSpec::Matchers::AliasedMatcher)
      return unjoined_in(matcher.matcher_1) | unjoined_in(matcher.matcher_2) if matcher.is_a?(self)

      matcher.is_a?(AllocateAtMost) && !matcher.joined? ? [matcher] : []
    end

    def matches?(actual)
      matchers = CompoundMatchers.unjoined_in(self)
      return super if matchers.empty? || !actual.is_a?(Proc)

      # A matcher such as `yield_control` passes the block an argument.
      arguments = [] # : Array[untyped]
      measured = matchers.reduce(proc { actual.call(*arguments) }) { |inner, matcher| matcher.join(inner) }
      super(proc { |*given| (arguments = given).then { measured.call } })
    ensure
      matchers&.each(&:part)
    end
  end
end

Slotlight.__send__(:label_tests)
RSpec::Matchers.include(Slotlight::Matchers)
RSpec::Matchers::BuiltIn::Compound.prepend(Slotlight::CompoundMatchers)
