# frozen_string_literal: true

module Slotlight
  # Finds the compiled parts without RubyGems, which would activate gems and so could change the
  # versions that the program gets.
  module Installation
    # One folder can hold extensions for several Rubies, and none loads another's.
    RUBY_NAME = "#{RUBY_ENGINE}-#{RUBY_VERSION.split(".").first(2).join(".")}-#{RUBY_PLATFORM}".freeze
    EXTENSION = "slotlight/native/#{RUBY_NAME}/slotlight".freeze
    COMMAND = "slotlight/native/slotlight"
    MONO_MODULE = "slotlight/native/mono/libmono-profiler-slotlight.so"
    LIBRARY = File.expand_path("..", __dir__.to_s)

    class << self
      attr_reader :load_error

      # RubyGems may keep what it compiles outside the gem's folder. The command tells children where.
      def root_of(file)
        roots = [LIBRARY, ENV.fetch("SLOTLIGHT_NATIVE_ROOT", LIBRARY)] + $LOAD_PATH
        roots.map(&:to_s).find { |root| File.file?(File.join(root, file)) }
      end

      def load_extension
        root = root_of("#{EXTENSION}.so")
        raise LoadError, "its extension is not built for #{RUBY_NAME}" unless root

        require File.join(root, "#{EXTENSION}.so")
        true
      rescue LoadError => e
        @load_error = e.message.lines.first.to_s.chomp
        false
      end
    end
  end
end
