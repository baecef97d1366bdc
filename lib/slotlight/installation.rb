# frozen_string_literal: true

module Slotlight
  # Finds the compiled parts without RubyGems, which would activate gems and so could change the
  # versions that the program gets.
  module Installation
    # Debian calls a platform x86_64-linux-gnu that others call x86_64-linux.
    PLATFORM = RUBY_PLATFORM.chomp("-gnu").freeze
    RUBY_NAME = "#{RUBY_ENGINE}-#{RUBY_VERSION.split(".").first(2).join(".")}-#{PLATFORM}".freeze
    COMMAND = "slotlight/native/slotlight"
    MONO_MODULE = "slotlight/native/mono/libmono-profiler-slotlight.so"
    LIBRARY = File.expand_path("..", __dir__.to_s)

    class << self
      attr_reader :load_error

      # One folder can hold extensions for several Rubies, and none loads another's.
      def extension_for(ruby_name)
        "slotlight/native/#{ruby_name}/slotlight.so"
      end

      # The precompiled gem has a folder for each platform. RubyGems may keep what it compiles outside the
      # gem's folder, and the command tells children where.
      def root_of(file)
        roots = [File.join(LIBRARY, PLATFORM), LIBRARY, ENV.fetch("SLOTLIGHT_NATIVE_ROOT", LIBRARY)] + $LOAD_PATH
        roots.map(&:to_s).find { |root| File.file?(File.join(root, file)) }
      end

      def load_extension
        extension = extension_for(RUBY_NAME)
        root = root_of(extension)
        raise LoadError, "its extension is not built for #{RUBY_NAME}" unless root

        require File.join(root, extension)
        true
      rescue LoadError => e
        @load_error = e.message.lines.first.to_s.chomp
        false
      end
    end
  end
end
