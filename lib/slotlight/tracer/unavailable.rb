# frozen_string_literal: true

module Slotlight
  # GC::Tracer where the extension can't be loaded: nothing is written, and the program is told once.
  # Custom fields still count, since a program may read them back.
  module Tracer
    @names = []
    @values = []

    class << self
      attr_reader :values

      def reset_fields(names)
        @names = names.map(&:to_sym)
        @values = names.map { 0 }
      end

      def index_of(key)
        index = key.is_a?(Integer) ? key : @names.index(key.to_sym)
        index&.between?(0, @names.size - 1) ? index : raise("there is no custom field #{key.inspect}")
      end

      def warn_once
        reason = Installation.load_error || "an older Slotlight is loaded"
        $stderr.write("slotlight: GC::Tracer writes nothing: #{reason}\n") unless @has_warned
      rescue IOError, SystemCallError
        nil
      ensure
        @has_warned = true
      end
    end

    def stop_logging = self
    def flush_logging = self
    def custom_event_logging(_name) = self
    def stop_objspace_recording = nil
    def custom_field_get(key) = Tracer.values.fetch(Tracer.index_of(key))

    def custom_field_set(key, value)
      Tracer.values[Tracer.index_of(key)] = value.to_int
      value
    end

    def custom_field_increment(key)
      custom_field_set(key, custom_field_get(key) + 1)
      self
    end

    def custom_field_decrement(key)
      custom_field_set(key, custom_field_get(key) - 1)
      self
    end

    private

    def open_log(_file, _events, _tick, _stat, _info, _rusage, field_names) # rubocop:disable Metrics/ParameterLists
      Tracer.reset_fields(field_names || [])
      Tracer.warn_once
    end

    def open_film(_directory, _picker) = Tracer.warn_once
  end
end
