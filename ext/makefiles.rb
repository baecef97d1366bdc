# frozen_string_literal: true

require "etc"
require "pathname"
require "rbconfig"
require "shellwords"
require_relative "../lib/slotlight/installation"
require_relative "../lib/slotlight/version"

module Slotlight
  # The Makefile of each part, for one compiler and the present folder. CMakeLists.txt finds sources by the same
  # rule: an adapter is its own folder with SHARED and IN_PROCESS, and the command is every folder of src/ but the
  # recorder's and the adapters'.
  class Makefiles
    ROOT = File.expand_path("..", __dir__.to_s)
    SHARED = %w[base format files config].freeze
    IN_PROCESS = %w[recorder adapters/common adapters/native].freeze
    FLAGS = "-std=gnu11 -D_GNU_SOURCE -O2 -g -fvisibility=hidden"
    # Link-time optimisation lets the allocation hook inline the recorder's hot path.
    LTO = "-flto=auto"
    # What the command can do without, each with a function and a header to look for.
    LIBRARIES = { PNG: %w[png png_image_write_to_stdio png.h], ZLIB: %w[z gzdopen zlib.h],
                  CURL: %w[curl curl_easy_init curl/curl.h], CURSES: %w[ncursesw initscr curses.h],
                  DW: %w[dw dwarf_get_units elfutils/libdw.h] }.freeze

    # Every object depends on the Makefile, so an unchanged one keeps its date.
    def self.write(text)
      File.write("Makefile", text) unless File.exist?("Makefile") && File.read("Makefile") == text
    end

    def initialize(compiler, lto:, link_flags: "")
      @compiler = compiler
      @lto = lto ? LTO : ""
      @link_flags = link_flags
    end

    def command(libraries)
      switches = LIBRARIES.keys.map { "-DSL_HAVE_#{_1}=#{libraries.include?(_1) ? 1 : 0}" }
      layers = Dir.children(File.join(ROOT, "src")).sort - %w[recorder adapters]
      makefile(Installation::COMMAND, layers,
               flags: [%(-DSL_VERSION='"#{VERSION}"'), %(-DSL_ROOT='"#{root}"'), *switches].join(" "),
               link_flags: libraries.map { "-l#{LIBRARIES.fetch(_1).first}" }.join(" "))
    end

    def ruby_adapter(ruby_name, header_folders)
      flags = header_folders.map { "-isystem #{_1.shellescape}" }.join(" ")
      adapter(Installation.extension_for(ruby_name), "adapters/ruby", flags)
    end

    def mono_adapter = adapter(Installation::MONO_MODULE, "adapters/mono", "")

    private

    # Sources are named relative to the build, so that make never sees a space in the gem's path.
    def root = Pathname(ROOT).realpath.relative_path_from(Pathname.pwd.realpath).to_s

    # An adapter links no runtime: symbols come from the one that loads it, all at once, so that a missing one
    # fails the load and never crashes a hook. It is never unloaded, as libc holds its handlers.
    def adapter(target, layer, flags)
      makefile(target, [layer, *SHARED, *IN_PROCESS],
               flags: "-fPIC -fno-plt #{@lto} #{flags}", link_flags: "-shared -Wl,-z,now,-z,nodelete -lrt")
    end

    # RubyGems 3.3 passes no `sitearchdir` to make, but sets it in RbConfig.
    def makefile(target, layers, flags:, link_flags:)
      name = File.basename(target)
      <<~MAKE
        MAKEFLAGS += -j#{Etc.nprocessors}
        sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
        ROOT = #{root}
        COMPILE = #{@compiler} #{FLAGS} -I$(ROOT)/include -I$(ROOT)/src #{flags} $(CFLAGS)
        SOURCES = #{Dir.glob("src/{#{layers.join(",")}}/**/*.c", base: ROOT).join(" ")}
        OBJECTS = $(SOURCES:%.c=objects/%.o)

        all: #{name}

        #{name}: $(OBJECTS) Makefile
        \t$(COMPILE) -o $@ $(OBJECTS) #{link_flags} #{@link_flags} -ldl -lm -pthread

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
