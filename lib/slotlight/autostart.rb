# frozen_string_literal: true

require_relative "core"

Slotlight.__send__(:autostart)
