# frozen_string_literal: true

require_relative "slotlight/core"

Slotlight.__send__(:label_tests)

# `slotlight run` loads only the core, so this still runs when Bundler requires the gem, after Rails.
require_relative "slotlight/railtie" if defined?(Rails::Railtie)
