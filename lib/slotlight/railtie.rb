# frozen_string_literal: true

require_relative "active_job"
require_relative "rack"

module Slotlight
  # Labels a Rails application's requests and jobs.
  class Railtie < ::Rails::Railtie
    # Rails 8.1 keeps the matched route, and 7.1 its pattern. Request#route_uri_pattern would
    # remember its answer, and so give a mounted engine the pattern of its mount.
    def self.pattern(env)
      route = env["action_dispatch.route"]
      route ? route.path.spec.to_s : env["action_dispatch.route_uri_pattern"]
    end

    # Every kind of controller starts here, before its callbacks and before a live action's thread.
    module Controllers
      def dispatch(action, request, *_rest)
        pattern = Railtie.pattern(request.env) unless self.class.action_methods.include?(action)
        # In such a route the action is a part of the URL, and can be anything.
        Middleware.route(request.env, pattern&.include?(":action") ? pattern : "#{controller_path}##{action}")
        super
      end
    end

    # Routes with no controller: redirects, and mounted Rack applications.
    module Endpoints
      def serve(request)
        env = request.env
        before = env[Middleware::ROUTE]
        Middleware.route(env, Railtie.pattern(env)) unless dispatcher?
        response = super
        Middleware.route(env, before) if (response[1]["x-cascade"] || response[1]["X-Cascade"]) == "pass"
        response
      end
    end

    config.slotlight = ::ActiveSupport::OrderedOptions.new

    initializer "slotlight.requests" do |app|
      # The application's own initializers run after this, and before the middleware is built.
      app.middleware.unshift(Middleware, report: -> { app.config.slotlight.report })
      ::ActionController::Metal.prepend(Controllers) if defined?(::ActionController::Metal)
      if defined?(::ActionDispatch::Routing::Mapper::Constraints)
        ::ActionDispatch::Routing::Mapper::Constraints.prepend(Endpoints)
      end
    end

    initializer "slotlight.sidekiq" do
      require_relative "sidekiq" if defined?(::Sidekiq.configure_server)
    end
  end
end
