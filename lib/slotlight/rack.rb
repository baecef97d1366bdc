# frozen_string_literal: true

require_relative "core"
require_relative "rack/body"
require_relative "rack/callback"
require_relative "rack/request_report"

module Slotlight
  # Labels each request by its route. docs/labels.md describes it.
  class Middleware
    UNROUTED = "(unrouted)"
    ROUTE = "slotlight.route"
    # Where src/adapters/ruby/stacks/labels.c keeps a fiber's label.
    FIBER_LABEL = :__slotlight_label__
    # Rails sets it before it routes a request that has failed a second time, to its error page.
    FAILED_PATH = "action_dispatch.original_path"
    private_constant :FIBER_LABEL, :FAILED_PATH

    # Sinatra names the route just before it runs the route's block.
    module SinatraRoutes
      private

      def route_eval
        Middleware.route(env, env["sinatra.route"])
        super
      end
    end

    # A router knows the route only deep inside the request, and the way out belongs to that route too.
    # So this label has no block of its own: the one around it takes it off.
    def self.route(env, name)
      return unless name && env.key?(ROUTE) && !env.key?(FAILED_PATH)

      env[ROUTE] = name
      thread = Thread.current
      thread[FIBER_LABEL] &&= Slotlight.with_labels(endpoint: name) { thread[FIBER_LABEL] }
      nil
    end

    def initialize(app, route: nil, report: false)
      @app = app
      @route = route
      @offers_report = (report.is_a?(Proc) ? report.call : report) && RequestReport.development?
      ::Sinatra::Base.prepend(SinatraRoutes) if defined?(::Sinatra::Base)
    end

    def call(env)
      return RequestReport.new(env).respond { labelled(env) } if @offers_report && RequestReport.wanted?(env)

      labelled(env)
    end

    private

    def labelled(env)
      endpoint = env[ROUTE] = @route&.call(env) || env[ROUTE] || UNROUTED
      with_labelled_parts(Slotlight.label(endpoint:) { @app.call(env) }, env)
    ensure
      Callback.label_all(env)
    end

    def with_labelled_parts(response, env)
      status, headers, body = response
      hijack = headers["rack.hijack"] if headers.is_a?(Hash)
      return response unless hijack || Body.runs_code?(body)

      headers = headers.merge("rack.hijack" => Callback.new(hijack, env[ROUTE])) if hijack
      [status, headers, Body.runs_code?(body) ? Body.new(body, env) : body]
    end
  end
end
