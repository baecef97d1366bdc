# frozen_string_literal: true

# Labels each test while a recording runs. The extension calls the two methods at the end when it sees a
# framework load.
module Slotlight
  # minitest runs every test here, in whichever thread or worker.
  module MinitestLabels
    def run
      return super unless Slotlight.running?

      Slotlight.label(test: "#{self.class}##{name}") { super }
    end
  end

  # Examples can share a description, so the label begins with the line.
  module RSpecLabels
    OWN_FRAMES = Regexp.new(Regexp.escape(__FILE__))

    def run(_group, _reporter)
      return super unless Slotlight.running?

      ::RSpec.configuration.backtrace_exclusion_patterns |= [OWN_FRAMES]
      Slotlight.label(test: "#{location.delete_prefix("./")} #{full_description}".b.delete(",").strip) { super }
    end
  end

  class << self
    private

    def label_minitest
      ::Minitest::Test.prepend(MinitestLabels) if defined?(::Minitest::Test)
    end

    def label_rspec
      ::RSpec::Core::Example.prepend(RSpecLabels) if defined?(::RSpec::Core::Example)
    end

    def label_tests
      label_minitest
      label_rspec
    end
  end
end
