# frozen_string_literal: true

require_relative "slotlight/tracer/real_gem"
return if Slotlight::RealGCTracer.loaded?("gc_tracer")

require_relative "slotlight"
require_relative "slotlight/tracer/unavailable" unless defined?(Slotlight::Tracer)
require_relative "gc_tracer/version"

module GC
  # The API of the gc_tracer gem. docs/gc-tracer.md describes it.
  module Tracer
    include Slotlight::Tracer
    extend Slotlight::Tracer

    def self.env_logging_filename
      name = ENV.fetch("GC_TRACER_LOGFILE", nil)
      "#{name}-#{Process.pid}" if name
    end

    def self.start_logging(file = nil, filename: nil, events: nil, tick_type: :time, gc_stat: true, # rubocop:disable Metrics/ParameterLists
                           gc_latest_gc_info: true, rusage: false, custom_fields: nil)
      raise "give the log's name once, as an argument or as filename:" if file && filename

      open_log(file || filename || env_logging_filename, Array(events), tick_type, gc_stat, gc_latest_gc_info, rusage,
               custom_fields)
      return self unless block_given?

      begin
        yield
      ensure
        stop_logging
      end
    end

    def self.start_objspace_recording(directory, picker = :age)
      open_film(directory, picker)
      return unless block_given?

      begin
        yield
        nil
      ensure
        stop_objspace_recording
      end
    end
  end
end
