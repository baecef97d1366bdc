# frozen_string_literal: true

require_relative "../build_support"

support = Slotlight::BuildSupport
support.write_makefile("Mono adapter") do
  support.adapter_makefile(target: Slotlight::Installation::MONO_MODULE, directory: "src/adapters/mono", flags: "")
end
