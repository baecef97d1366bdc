# frozen_string_literal: true

require "fileutils"
require "open3"
require "tmpdir"
require_relative "../../bench/shop"
require_relative "program"

module Diagnoses
  # What `rails new` and a scaffold make, with the files of storefront/ laid over it. It is made once, with no network.
  class Storefront
    OVERLAY = File.join(__dir__, "storefront")
    # Tools for deploying and linting, which the application does not load.
    SKIPPED = %w[bundle git docker kamal thruster ci rubocop brakeman bundler-audit system-test dev-gems].freeze
    # `rails new` runs these itself only after an install from the network.
    INSTALLERS = %w[importmap turbo stimulus solid_cache solid_queue solid_cable].freeze
    GENERATING = Mutex.new

    def self.root(environment) = GENERATING.synchronize { @root ||= new(scratch, environment).generate }

    def self.scratch = File.realpath(Dir.mktmpdir("slotlight-rails")).tap { |made| at_exit { FileUtils.rm_rf(made) } }

    def initialize(folder, environment)
      @root = File.join(folder, "storefront")
      @environment = environment.merge("RAILS_ENV" => "development")
    end

    def generate
      FileUtils.mkdir_p(@root)
      run("rails", "new", ".", *SKIPPED.map { "--skip-#{_1}" })
      edit("Gemfile") { "#{_1}gem \"slotlight\", path: #{ROOT.inspect}\n" }
      edit("config/database.yml") { _1.gsub("# database: path/to/persistent/", "database: ") }
      edit("config/puma.rb") { _1 + Bench::Shop::CLEAN_STOP }
      run("bundle", "lock", "--local")
      run("bin/rails", *INSTALLERS.map { "#{_1}:install" })
      run("bin/rails", "generate", "scaffold", "Product", "name", "price:decimal", "description:text")
      FileUtils.cp_r("#{OVERLAY}/.", @root)
      run("bin/rails", "db:prepare")
      run("bin/rails", "db:prepare", "assets:precompile", "RAILS_ENV=production")
      @root
    end

    private

    def edit(name) = File.write("#{@root}/#{name}", yield(File.read("#{@root}/#{name}")))

    def run(*command)
      said, status = Open3.capture2e(@environment, *command, chdir: @root)
      raise "#{command.join(" ")} failed:\n#{said}" unless status.success?
    end
  end
end
