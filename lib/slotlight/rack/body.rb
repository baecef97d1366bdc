# frozen_string_literal: true

module Slotlight
  class Middleware
    # A streamed body does its work after the middleware has returned, and so needs the label again.
    # Servers choose how to send a body by its methods, so this has just those of the one that it wraps.
    class Body
      def self.streamed?(body) = !body.respond_to?(:to_ary) && !body.respond_to?(:to_path)

      def initialize(body, endpoint)
        @body = body
        @endpoint = endpoint
      end

      def respond_to_missing?(name, _include_private) = @body.respond_to?(name)

      def method_missing(name, ...)
        Slotlight.label(endpoint: @endpoint) { @body.public_send(name, ...) }
      end
    end
  end
end
