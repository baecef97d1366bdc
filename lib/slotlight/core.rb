# frozen_string_literal: true

# `slotlight run` may have loaded another copy already. It loads these files into any Ruby that the
# command starts, so they keep to syntax that old ones can parse, and require nothing from outside.
return if defined?(Slotlight::Installation)

require_relative "version"
require_relative "installation"
require_relative "unavailable" unless Slotlight::Installation.load_extension
require_relative "test_labels"
