# frozen_string_literal: true

require "etc"
require "rbconfig"
require_relative "../lib/slotlight/installation"

module Slotlight
  # What the extconf.rb files share. CMakeLists.txt finds sources by the same rule: an adapter is its own
  # folder with SHARED and IN_PROCESS, and the command is every folder of src/ but the recorder's and the adapters'.
  module BuildSupport
    ROOT = File.expand_path("..", __dir__.to_s)
    SHARED = %w[base format files config].freeze
    IN_PROCESS = %w[recorder adapters/common adapters/native].freeze
    FLAGS = "-std=gnu11 -D_GNU_SOURCE -O2 -g -fvisibility=hidden"
    EMPTY_PROGRAM = "int main(void) { return 0; }"

    module_function

    # Sources are named relative to the build, so that make never sees a space in the gem's path.
    def root_from_here
      require "pathname"
      Pathname(ROOT).realpath.relative_path_from(Pathname.pwd.realpath).to_s
    end

    def command_sources
      sources_in((Dir.children(File.join(ROOT, "src")).sort - %w[recorder adapters]).map { |layer| "src/#{layer}" })
    end

    def sources_in(directories)
      Dir.glob("{#{directories.join(",")}}/**/*.c", base: ROOT)
    end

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

      text = yield
      # Every object depends on the Makefile, so an unchanged one keeps its date.
      File.write("Makefile", text) unless File.exist?("Makefile") && File.read("Makefile") == text
    rescue StandardError, SystemExit => e
      warn "slotlight: skipping the #{part}: #{e.message.lines.first}"
      File.write("Makefile", "all install clean:\n\t@:\n")
    end

    # An adapter links no runtime: symbols come from the one that loads it, all at once, so that a missing one
    # fails the load and never crashes a hook. It is never unloaded, as libc holds its handlers.
    def adapter_makefile(target:, directory:, flags:)
      # Link-time optimisation lets the allocation hook inline the recorder's hot path.
      optimisation = try_link(EMPTY_PROGRAM, "-flto=auto") ? "-flto=auto" : ""
      makefile(target:, sources: sources_in([directory, *[*SHARED, *IN_PROCESS].map { |layer| "src/#{layer}" }]),
               flags: "-fPIC -fno-plt #{optimisation} #{flags}", link_flags: "-shared -Wl,-z,now,-z,nodelete -lrt")
    end

    # RubyGems 3.3 passes no `sitearchdir` to make, but sets it in RbConfig.
    def makefile(target:, sources:, flags:, link_flags:)
      name = File.basename(target)
      <<~MAKE
        MAKEFLAGS += -j#{Etc.nprocessors}
        sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
        ROOT = #{root_from_here}
        COMPILE = #{RbConfig::CONFIG["CC"]} #{FLAGS} -I$(ROOT)/include -I$(ROOT)/src #{flags} $(CFLAGS)
        SOURCES = #{sources.join(" ")}
        OBJECTS = $(SOURCES:%.c=objects/%.o)

        all: #{name}

        #{name}: $(OBJECTS) Makefile
        \t$(COMPILE) -o $@ $(OBJECTS) #{link_flags} -ldl -lm -pthread

        objects/%.o: $(ROOT)/%.c Makefile
        \t@mkdir -p $(@D)
        \t$(COMPILE) -MMD -MP -c -o $@ $<

        # The assembler reads the viewer's files, so the compiler does not list them.
        $(filter %/viewer.o,$(OBJECTS)): $(wildcard $(ROOT)/viewer/*)
        -include $(OBJECTS:.o=.d)

        install: #{name}
        \tinstall -D -m 755 #{name} "$(DESTDIR)$(sitearchdir)/#{target}"

        clean:
        \trm -rf #{name} objects
      MAKE
    end
  end
end
