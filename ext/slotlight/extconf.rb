# frozen_string_literal: true

require "shellwords"
require_relative "../build_support"

support = Slotlight::BuildSupport
support.write_makefile("Ruby extension") do
  version = Gem::Version.new(RUBY_VERSION)
  known = RUBY_ENGINE == "ruby" && version >= Gem::Version.new("3.1") && version < Gem::Version.new("4.1")
  raise "it knows the collectors of CRuby 3.1 to 4.0, and this is #{RUBY_ENGINE} #{RUBY_VERSION}" unless known

  headers = %w[rubyhdrdir rubyarchhdrdir].map { |key| "-isystem #{RbConfig::CONFIG[key].shellescape}" }
  support.adapter_makefile(target: "#{Slotlight::Installation::EXTENSION}.so", directory: "src/adapters/ruby",
                           flags: headers.join(" "))
end
