# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "slotlight"
  # Read, not required: under `slotlight run` another copy may have defined the constant already.
  spec.version = File.read(File.join(__dir__, "lib/slotlight/version.rb"))[/"(.+)"/, 1]
  spec.summary = "A memory, GC and time profiler for Ruby and Mono that is exact, cheap and survives kill -9"
  spec.description = "Slotlight records every allocation with its stack, and reports who allocates, " \
                     "what stays alive, what keeps growing, what triggers the GC and where the time goes."
  spec.authors = ["The Slotlight developers"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  sources = ["{ext,include,lib,sig,src}/**/*.{c,h,html,js,rb,rbs}", "share/**/*.bt", "viewer/*",
             "docs/*.md", "README.md", "LICENSE"]
  spec.files = Dir.glob(sources, base: __dir__).grep_v(%r{\Asig/support/})
  spec.bindir = "exe"
  spec.executables = %w[slotlight slotlight-objspace-convert]
  spec.extensions = %w[slotlight command mono].map { |part| "ext/#{part}/extconf.rb" }
end
