# frozen_string_literal: true

require "sidekiq"
require_relative "core"

module Slotlight
  # Sidekiq's server middleware that labels each job by its class.
  class SidekiqLabels
    # Sidekiq runs every Active Job as one wrapper class, and has the job's own under "wrapped".
    def self.label(job, &) = Slotlight.label(job: job["wrapped"] || job["class"], &)

    def call(_instance, job, _queue, &) = SidekiqLabels.label(job, &)

    # Rails' executor is around the middleware, and the job logger is around that.
    module Logger
      def prepare(job) = SidekiqLabels.label(job) { super }
    end
  end
end

Sidekiq.configure_server do |config|
  require "sidekiq/job_logger"
  Sidekiq::JobLogger.prepend(Slotlight::SidekiqLabels::Logger)
  config.server_middleware { |chain| chain.prepend(Slotlight::SidekiqLabels) }
end
