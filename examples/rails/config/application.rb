# frozen_string_literal: true

require "bundler/setup"
require "rails"
require "action_controller/railtie"
require "action_view/railtie"

Bundler.require(*Rails.groups)

module Shop
  # A shop with no database, and with a leak that docs/tutorial.md finds.
  class Application < Rails::Application
    config.load_defaults 8.1
    config.eager_load = Rails.env.production?
    config.enable_reloading = Rails.env.development?
    config.consider_all_requests_local = Rails.env.development?
    config.logger = ActiveSupport::TaggedLogging.logger($stderr)
    config.log_level = :warn
    # Nothing is signed that must outlive the process.
    config.secret_key_base = SecureRandom.hex(64)
    config.slotlight.report = true if Rails.env.development?
  end
end
