# frozen_string_literal: true

# The API where the extension can't be loaded: the program runs as it would, and is told once.
module Slotlight
  class Error < StandardError; end

  Count = Struct.new(:allocated, :freed, :gc_starts, :gc_mark_ends, :gc_sweep_ends, :objects)

  class << self
    def record(**_options)
      start
      yield
    end

    def start(**_options)
      # Not `warn`, which is silent under -W0 and which the program can hook.
      $stderr.write("slotlight: this Ruby runs unprofiled: #{Installation.load_error}\n") unless @has_warned
      false
    rescue IOError, SystemCallError
      false
    ensure
      @has_warned = true
    end

    def stop; end

    def running?
      false
    end

    def output; end

    def snapshot(_path = nil, **_options)
      start
      nil
    end

    # The figures are nil, so that no check of them passes by accident.
    def count(**_options)
      start
      yield
      Count.new
    end

    def label(**_labels)
      yield
    end
    alias with_labels label

    def labels
      {}
    end

    private

    def load_probes
      start
      nil
    end

    # An executable journal tells `slotlight run` that the reason has been given.
    def autostart
      start
      journal = ENV.fetch("SLOTLIGHT_JOURNAL", "")
      File.chmod(0o700, journal) if File.owned?(journal) && File.lstat(journal).file?
    rescue SystemCallError
      nil
    end
  end

  @has_warned = false
end
