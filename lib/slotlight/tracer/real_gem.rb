# frozen_string_literal: true

return if defined?(Slotlight::RealGCTracer)

module Slotlight
  # A bundle that has the gc_tracer gem as well gets that, in whatever order the two were listed.
  module RealGCTracer
    # Requires the real gem's file of this name, and returns whether there is one.
    def self.loaded?(name)
      root = $LOAD_PATH.map(&:to_s).find do |folder|
        File.file?("#{folder}/gc_tracer.rb") && File.file?("#{folder}/#{name}.rb") &&
          !File.file?("#{folder}/slotlight.rb")
      end
      require File.expand_path(name, root) if root
      !root.nil?
    end
  end
end
