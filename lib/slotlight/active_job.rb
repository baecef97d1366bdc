# frozen_string_literal: true

require "active_support/lazy_load_hooks"
require_relative "core"

module Slotlight
  # Labels each Active Job by its class, whatever runs it.
  module ActiveJobLabels
    def perform_now = Slotlight.label(job: self.class.name) { super }

    # A queue starts a job here, and Rails' executor is around that.
    module Execution
      def execute(job_data) = Slotlight.label(job: job_data["job_class"]) { super }
    end
  end
end

ActiveSupport.on_load(:active_job) do
  ActiveJob::Base.prepend(Slotlight::ActiveJobLabels)
  ActiveJob::Base.singleton_class.prepend(Slotlight::ActiveJobLabels::Execution)
end
