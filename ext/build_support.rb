# frozen_string_literal: true

require "rbconfig"
require_relative "makefiles"

module Slotlight
  # What the extconf.rb files share: they ask this machine what it can build, and write a Makefile for that.
  module BuildSupport
    EMPTY_PROGRAM = "int main(void) { return 0; }"

    module_function

    # A binary Ruby names the compiler of the machine that built it, which may not be on this one.
    def choose_compiler
      return if installed?(RbConfig::CONFIG["CC"].split.first.to_s)

      RbConfig::CONFIG["CC"] = RbConfig::MAKEFILE_CONFIG["CC"] = ENV.fetch("CC", "cc")
    end

    def installed?(program)
      directories = program.include?("/") ? [""] : ENV.fetch("PATH", "").split(File::PATH_SEPARATOR)
      directories.any? { |directory| File.executable?(File.join(directory, program)) }
    end

    # Where a part can't be built the gem must still install, or one teammate's machine breaks a
    # whole team's `bundle install`. The block raises to say why not.
    def write_makefile(part)
      raise "Slotlight runs only on Linux" unless RUBY_PLATFORM.include?("linux")

      choose_compiler
      require "mkmf"
      raise "no C compiler works" unless try_compile(EMPTY_PROGRAM)

      Makefiles.write(yield(Makefiles.new(RbConfig::CONFIG["CC"], lto: try_link(EMPTY_PROGRAM, Makefiles::LTO))))
    rescue StandardError, SystemExit => e
      warn "slotlight: skipping the #{part}: #{e.message.lines.first}"
      File.write("Makefile", "all install clean:\n\t@:\n")
    end
  end
end
