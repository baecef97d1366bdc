# frozen_string_literal: true

module Slotlight
  class Middleware
    # What the server calls for a request after the middleware has returned, under the request's label.
    class Callback
      # Rails completes its executor from the first of these, where the server has it.
      LISTS = %w[rack.response_finished rack.after_reply].freeze

      def self.label_all(env)
        LISTS.each do |key|
          list = env[key]
          next if !list.is_a?(Array) || list.frozen?

          list.map! { |callable| callable.is_a?(self) ? callable : new(callable, env[ROUTE]) }
        end
      end

      def initialize(callable, endpoint)
        @callable = callable
        @endpoint = endpoint
      end

      def call(*arguments) = Slotlight.with_labels(endpoint: @endpoint) { @callable.call(*arguments) }
    end
  end
end
