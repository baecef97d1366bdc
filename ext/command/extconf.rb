# frozen_string_literal: true

require_relative "../build_support"

Slotlight::BuildSupport.write_makefile("command") do |makefiles|
  found = Slotlight::Makefiles::LIBRARIES.select do |_, (library, function, header)|
    have_library(library.to_s, function.to_s, header.to_s)
  end
  makefiles.command(found.keys)
end
