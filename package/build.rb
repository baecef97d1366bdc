# frozen_string_literal: true

# Writes both gems into pkg/. bin/package installs what it needs, and passes the folders of the compiler and of
# the libraries, and then a Ruby of each series.
require "fileutils"
require "rubygems/package"
require_relative "bundled_libraries"
require_relative "compilation"

module Package
  # The precompiled gem is the source gem with the compiled parts in place of their source.
  class Build
    ROOT = Slotlight::Makefiles::ROOT
    STAGE = File.join(ROOT, "build/package/gem")
    # RubyGems 3.3 refuses x86_64-linux-gnu. This name also matches musl, so the gem has parts for both.
    PLATFORM = "x86_64-linux"

    def initialize(compiler_prefix, library_prefix, rubies)
      @compilation = Compilation.new(compiler_prefix, library_prefix, rubies)
      @libraries = BundledLibraries.new(library_prefix)
      @source = Gem::Specification.load(File.join(ROOT, "slotlight.gemspec")) or abort "the gemspec has an error"
    end

    def run
      FileUtils.rm_rf(STAGE)
      FileUtils.mkdir_p(File.join(ROOT, "pkg"))
      write(@source, ROOT)
      stage
      write(precompiled, STAGE)
    end

    private

    def stage
      @source.files.grep_v(%r{\A(ext|src|viewer)/}).each do |file|
        FileUtils.mkdir_p(File.dirname(File.join(STAGE, file)))
        FileUtils.cp(File.join(ROOT, file), File.join(STAGE, file), preserve: true)
      end
      library = File.join(STAGE, "lib")
      @compilation.for_glibc(PLATFORM, library)
      @compilation.for_musl("#{PLATFORM}-musl", File.join(library, "#{PLATFORM}-musl"))
      command = File.join(library, Slotlight::Installation::COMMAND)
      @libraries.bundle(command, File.join(STAGE, "licenses"))
      @libraries.bundle_terminals(File.join(File.dirname(command), "terminfo"))
    end

    def precompiled
      @source.dup.tap do |spec|
        spec.platform = PLATFORM
        spec.extensions = nil
        # A later Ruby then gets the source gem.
        spec.required_ruby_version = Gem::Requirement.new(">= 3.1", "< 4.1.dev")
        spec.files = Dir.glob("**/*", base: STAGE).select { File.file?(File.join(STAGE, _1)) }
      end
    end

    def write(spec, folder)
      file = File.join(ROOT, "pkg", "#{spec.name}-#{spec.version}#{"-#{PLATFORM}" if spec.extensions.empty?}.gem")
      Dir.chdir(folder) { Gem::Package.build(spec, false, false, file) }
    end
  end
end

Package::Build.new(ARGV.fetch(0), ARGV.fetch(1), ARGV.drop(2)).run
