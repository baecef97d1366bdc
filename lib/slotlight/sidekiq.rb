# frozen_string_literal: true

require "sidekiq"
require_relative "core"

module Slotlight
  # Sidekiq's server middleware that labels each job by its class.
  class SidekiqLabels
    # Sidekiq runs every Active Job as one wrapper class, and has the job's own under "wrapped".
    def call(_instance, job, _queue, &) = Slotlight.label(job: job["wrapped"] || job["class"], &)
  end
end

Sidekiq.configure_server do |config|
  config.server_middleware { |chain| chain.prepend(Slotlight::SidekiqLabels) }
end
