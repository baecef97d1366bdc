# frozen_string_literal: true

require_relative "../build_support"

Slotlight::BuildSupport.write_makefile("Ruby extension") do |makefiles|
  version = Gem::Version.new(RUBY_VERSION)
  known = RUBY_ENGINE == "ruby" && version >= Gem::Version.new("3.1") && version < Gem::Version.new("4.1")
  raise "it knows the collectors of CRuby 3.1 to 4.0, and this is #{RUBY_ENGINE} #{RUBY_VERSION}" unless known

  headers = %w[rubyhdrdir rubyarchhdrdir].map { RbConfig::CONFIG.fetch(_1) }
  makefiles.ruby_adapter(Slotlight::Installation::RUBY_NAME, headers)
end
