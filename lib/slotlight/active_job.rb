# frozen_string_literal: true

require "active_support/lazy_load_hooks"
require_relative "core"

module Slotlight
  # Labels each Active Job by its class, whatever runs it.
  module ActiveJobLabels
    def perform_now = Slotlight.label(job: self.class.name) { super }
  end
end

ActiveSupport.on_load(:active_job) { ActiveJob::Base.prepend(Slotlight::ActiveJobLabels) }
