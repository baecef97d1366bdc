# frozen_string_literal: true

require_relative "../ruby/test_helper"

# Other people's code, with everything switched on, alone and beside other tools. Run it through bin/soak.
class NeighboursTest < SlotlightTest
  GEMS = ENV.fetch("NEIGHBOUR_GEMS")
  EVERYTHING = %w[--alloc=exact --time=wall --heap-map --snapshot --snapshot-strings --probes --report=out.txt].freeze
  SUITES = { "mustache" => "test/*_test.rb", "builder" => "test/test_*.rb", "redcarpet" => "test/*_test.rb" }.freeze
  TOOLS = {
    "nothing" => "",
    "stackprof" => <<~RUBY,
      require "stackprof"
      StackProf.start(mode: :object, interval: 50)
      at_exit { StackProf.stop && puts("tool: \#{StackProf.results[:samples].positive?}") }
    RUBY
    "stackprof_wall" => <<~RUBY,
      require "stackprof"
      StackProf.start(mode: :wall)
      at_exit { StackProf.stop && puts("tool: \#{StackProf.results[:samples].positive?}") }
    RUBY
    "debug" => <<~RUBY,
      require "debug/session"
      DEBUGGER__.start(nonstop: true, no_sigint_hook: true)
      DEBUGGER__::SESSION.add_catch_breakpoint("Witness")
    RUBY
    "coverage" => <<~RUBY,
      require "coverage"
      Coverage.start(:all)
      at_exit { puts "tool: \#{Coverage.result.select { |file, _| file.match?(%r{/(mustache|builder|redcarpet)-.*/lib/}) }.sum { |_, of| of[:lines].count { _1&.positive? } }}" }
    RUBY
    "objspace" => <<~RUBY
      require "objspace"
      ObjectSpace.trace_object_allocations_start
      at_exit { puts "tool: \#{ObjectSpace.allocation_sourceline(WITNESSES.last)}" }
    RUBY
  }.freeze
  # Their numbers are known, whatever else the process does.
  WITNESSES = <<~RUBY
    class Witness; end
    WITNESSES = []
    at_exit { 700.times { WITNESSES << Witness.new } }
    300.times { WITNESSES << Witness.new }
  RUBY
  RAILS = <<~RUBY
    require "logger"
    require "rails"
    require "action_controller/railtie"
    class Shop < Rails::Application
      config.load_defaults 7.2
      config.eager_load = true
      config.logger = Logger.new(nil)
      config.secret_key_base = "0" * 64
      config.hosts.clear
    end
    class ItemsController < ActionController::Base
      def show = render(inline: "<%= number_to_currency params[:id] %>")
    end
    Shop.initialize!
    Shop.routes.draw { get "items/:id" => "items#show" }
    puts "served: \#{Array.new(50) { Rack::MockRequest.new(Rails.application).get("/items/\#{_1}").body }.join(" ")}"
  RUBY

  TOOLS.each do |tool, setup|
    SUITES.each do |gem, files|
      define_method(:"test_#{gem}s_own_tests_beside_#{tool}") do
        root = Dir.glob("#{GEMS}/gems/#{gem}-[0-9]*").fetch(0)
        # Mustache's tests start SimpleCov, and only one tool can have Coverage.
        write("simplecov.rb", "module SimpleCov; def self.start = nil; end")
        program = "$LOAD_PATH.unshift('.', '#{root}/test')\ngem '#{gem}'\nDir['#{root}/#{files}'].each { require _1 }"

        assert_match(/^[1-9]\d+ (runs|tests), /, compare(setup, program).join("\n"))
      end
    end

    define_method(:"test_rails_boots_and_serves_beside_#{tool}") do
      assert_match(/\$49\.00/, compare(setup, RAILS).join)
    end
  end

  private

  def compare(setup, program)
    command = [RUBY, *JITS.last.first(1), write("main.rb", "#{setup}\n#{WITNESSES}\n#{program}")]
    alone, recorded = [[], run_command(*EVERYTHING)].map do |launcher|
      result = execute(*launcher, *command, env: { "GEM_HOME" => GEMS, "SEED" => "1", "LANG" => "C.UTF-8" })
      [result.status.exitstatus, *result.out.lines.grep(/\A(\d+ (runs|tests), |served: |tool: )/)]
    end

    assert_equal alone, recorded
    assert_right_or_warned
    recorded
  end

  def assert_right_or_warned
    warnings = flaws.grep_v(/slowed itself|heap map/)
    held = JSON.parse(succeed(COMMAND, "heap", "out.slot", "--why=Witness", "--json").out)

    assert_equal [[true], "fast"], [completeness, report.dig("processes", 0, "stacks")]
    assert_equal 1000, held.dig("total", "objects")
    assert_equal([1000, 1000], %i[allocations live].map { objects_of("Witness", view: _1) }) if warnings.empty?
    puts "\n#{name}: #{warnings.join("; ")}" if warnings.any?
  end
end
