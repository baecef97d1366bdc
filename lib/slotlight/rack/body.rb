# frozen_string_literal: true

module Slotlight
  class Middleware
    # A body can do work after the middleware has returned, and so needs the label again.
    # Servers choose how to send a body by its methods, so this has just those of the one that it wraps.
    class Body
      # Middleware puts its last work into `close`. Servers know a File by its class.
      def self.runs_code?(body)
        return false if body.is_a?(File)

        body.respond_to?(:close) || (!body.respond_to?(:to_ary) && !body.respond_to?(:to_path))
      end

      def initialize(body, env)
        @body = body
        @env = env
        @endpoint = env[ROUTE]
      end

      def respond_to_missing?(name, _include_private) = @body.respond_to?(name)

      def method_missing(name, ...)
        Slotlight.with_labels(endpoint: @endpoint) { @body.public_send(name, ...) }
      ensure
        Callback.label_all(@env)
      end
    end
  end
end
