# frozen_string_literal: true

require "fileutils"
require_relative "../ext/makefiles"

module Package
  # Compiles the command, the Mono adapter and the extension of each Ruby, for one C library at a time.
  class Compilation
    WORK = File.join(Slotlight::Makefiles::ROOT, "build/package")
    FLAGS = "-g0 -DSL_PRECOMPILED"
    ASK_RUBY = 'puts RUBY_VERSION[/\d+\.\d+/], RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir")'

    def initialize(compiler_prefix, library_prefix, rubies)
      @compiler = File.join(compiler_prefix, "bin/x86_64-conda-linux-gnu-gcc")
      @library_prefix = library_prefix
      @rubies = rubies.map { IO.popen([_1, "-e", ASK_RUBY]).readlines(chomp: true) }
    end

    def for_glibc(platform, destination)
      folder = File.join(@library_prefix, "lib").shellescape
      # The compiler would add its own folder to where the program looks for libraries.
      compiler = "#{@compiler.shellescape} -specs=#{plain_specs.shellescape}"
      link_flags = "-L#{folder} -ltinfow -Wl,-rpath-link,#{folder},-rpath,'$$ORIGIN/lib'"
      compile(platform, compiler, destination, Slotlight::Makefiles::LIBRARIES.keys, link_flags)
    end

    # No package has the libraries for musl. But RubyGems needs zlib, so the system has that one.
    def for_musl(platform, destination)
      link_flags = "-L#{File.join(@library_prefix, "lib").shellescape} -Wl,--allow-shlib-undefined"
      # Debian's musl-gcc leaves out the index of the unwind tables.
      compile(platform, "musl-gcc -Wl,--eh-frame-hdr", destination, [:ZLIB], link_flags)
    end

    private

    def compile(platform, compiler, destination, libraries, link_flags)
      compiler += [probe_headers, File.join(@library_prefix, "include")].map { " -idirafter #{_1.shellescape}" }.join
      make("#{platform}/command", destination) do
        Slotlight::Makefiles.new(compiler, lto: false, link_flags:).command(libraries)
      end
      adapters = Slotlight::Makefiles.new(compiler, lto: true)
      make("#{platform}/mono", destination) { adapters.mono_adapter }
      @rubies.each do |series, *headers|
        make("#{platform}/#{series}", destination) { adapters.ruby_adapter("ruby-#{series}-#{platform}", headers) }
      end
    end

    def make(name, destination)
      FileUtils.mkdir_p(File.join(WORK, name))
      Dir.chdir(File.join(WORK, name)) do
        Slotlight::Makefiles.write(yield)
        system("make", "--silent", "install", "CFLAGS=#{FLAGS}", "sitearchdir=#{destination}", exception: true)
      end
    end

    def plain_specs
      FileUtils.mkdir_p(WORK)
      File.join(WORK, "plain.specs").tap { File.write(_1, IO.popen([@compiler, "-dumpspecs"]).read) }
    end

    # A folder with only the headers of the probes, which neither compiler has.
    def probe_headers
      FileUtils.mkdir_p(File.join(WORK, "include/sys"))
      FileUtils.ln_sf(Dir.glob("/usr/include/x86_64-linux-gnu/sys/sdt*.h"), File.join(WORK, "include/sys"))
      File.join(WORK, "include")
    end
  end
end
