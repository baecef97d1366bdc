# frozen_string_literal: true

require_relative "../slotlight/tracer/real_gem"
return if Slotlight::RealGCTracer.loaded?("gc_tracer/version")

module GC
  module Tracer
    # The release of the gc_tracer gem whose logging this follows.
    VERSION = "1.5.1"
  end
end
