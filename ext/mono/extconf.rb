# frozen_string_literal: true

require_relative "../build_support"

Slotlight::BuildSupport.write_makefile("Mono adapter", &:mono_adapter)
