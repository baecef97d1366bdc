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
    end

    def matches?(block)
      raise ArgumentError, "give the code to measure as a block: expect { ... }" unless block.respond_to?(:call)

      @failure_message = @allowance.excess_of(&block)
      @failure_message.nil?
    end

    def description = "allocate #{@allowance}"

    def failure_message_when_negated = "Expected the block not to #{description}, but it did"

    def supports_block_expectations? = true

    def supports_value_expectations? = false

    # Of matchers joined by `and`, RSpec runs such a one innermost, where it counts none of the other's objects.
    def expects_call_stack_jump? = true
  end
end

RSpec::Matchers.include(Slotlight::Matchers)
