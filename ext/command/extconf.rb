# frozen_string_literal: true

require_relative "../build_support"
require_relative "../../lib/slotlight/version"

support = Slotlight::BuildSupport
support.write_makefile("command") do
  optional = { PNG: %w[png png_image_write_to_stdio png.h],
               ZLIB: %w[z gzdopen zlib.h], CURL: %w[curl curl_easy_init curl/curl.h],
               CURSES: %w[ncursesw initscr curses.h], DW: %w[dw dwarf_get_units elfutils/libdw.h] }
  found = optional.select { |_, (library, function, header)| have_library(library.to_s, function.to_s, header.to_s) }
  switches = optional.keys.map { |name| "-DSL_HAVE_#{name}=#{found.key?(name) ? 1 : 0}" }
  support.makefile(
    target: Slotlight::Installation::COMMAND,
    sources: support.command_sources,
    flags: [%(-DSL_VERSION='"#{Slotlight::VERSION}"'), %(-DSL_ROOT='"#{support.root_from_here}"'), *switches].join(" "),
    link_flags: found.values.map { |names| "-l#{names.first}" }.join(" ")
  )
end
