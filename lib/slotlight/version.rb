# frozen_string_literal: true

module Slotlight
  VERSION = "0.1.0"
end
