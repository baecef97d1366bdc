# frozen_string_literal: true

require "socket"
require "yaml"
require_relative "program"
require_relative "storefront"

module Diagnoses
  # A program of applications.yml. It needs Ruby 3.4, and what $DIAGNOSIS_GEMS and $DIAGNOSIS_RUBIES name.
  class Application < Program
    def self.all
      YAML.load_file(File.join(__dir__, "applications.yml")).map do |name, fields|
        file = fields["program"] && File.expand_path(fields["program"], __dir__)
        kind = { "program" => Application, "rails" => RailsCommand, "requests" => RailsServer }.slice(*fields.keys)
        kind.values.first.new(name, file, Answer.new(fields, [*file, *Dir.glob("#{Storefront::OVERLAY}/**/*.rb")]))
      end
    end

    private

    def setting(name) = ENV.fetch(name) { abort "#{name} must be what install_#{name.downcase} prints" }.split(":")

    def interpreter = answer["ruby"] ? setting("DIAGNOSIS_RUBIES").each_slice(2).to_h.fetch(answer["ruby"]) : super

    # An older Ruby's gems are in a folder of its version, beside the others.
    def gem_folders
      folders = setting("DIAGNOSIS_GEMS")
      answer["ruby"] ? [File.join(File.dirname(folders.first), answer["ruby"])] : [*folders, Gem.default_dir]
    end

    def environment
      gems = gem_folders
      programs = [File.dirname(RbConfig.ruby), *gems.map { "#{_1}/bin" }, ENV.fetch("PATH")]
      super.merge("GEM_HOME" => gems.first, "GEM_PATH" => gems.join(":"),
                  "PATH" => programs.join(":"), "RAILS_ENV" => "production", "DATABASE_URL" => nil)
    end
  end

  # A command of the Rails application, such as `rails test`.
  class RailsCommand < Application
    private

    def environment = answer["rails"] == "test" ? super.merge("RAILS_ENV" => "test") : super

    def perform(mode, folder)
      run(*launcher(mode, folder), *ruby(mode), "bin/rails", *answer["rails"].split,
          folder:, chdir: Storefront.root(environment))
    end
  end

  # The Rails application under a preloading Puma with two workers, which gets a fixed list of requests.
  class RailsServer < Application
    WORKERS = 2
    CLIENTS = 2

    private

    def perform(mode, folder)
      Dir.mktmpdir("slotlight-puma") do |sockets|
        puma = %W[bundle exec puma --workers #{WORKERS} --preload --bind unix://#{sockets}/puma]
        run(*launcher(mode, folder), *puma, folder:, chdir: Storefront.root(environment)) do |waiter|
          master, *workers = wait_for_boot("#{folder}/log", waiter)
          send_requests("#{sockets}/puma")
          mode.killed? ? Process.kill(:KILL, *workers, master) : Process.kill(:INT, master)
        end
      end
    end

    # Returns the pids of the master and the workers.
    def wait_for_boot(log, waiter)
      deadline = Time.now + PATIENCE
      loop do
        pids = File.read(log).scan(/Master PID: (\d+)|Worker \d+ \(PID: (\d+)\) booted/).flatten.compact
        return pids.map(&:to_i) if pids.size > WORKERS
        raise "Puma did not boot:\n#{File.read(log)}" if waiter.join(0.05) || Time.now > deadline
      end
    end

    # Each path's requests are spread over the run, so a path with one gets it in the middle.
    def paths
      timed = answer["requests"].flat_map do |path, count|
        Array.new(count) { |number| [(number + 0.5) / count, path.sub("$N", (number + 1).to_s)] }
      end
      timed.sort.map(&:last)
    end

    def send_requests(socket)
      queue = Queue.new(paths).close
      clients = Array.new(CLIENTS) do
        Thread.new { Enumerator.produce { queue.pop }.lazy.take_while(&:itself).each { get(socket, _1) } }
      end
      clients.each { _1.join(PATIENCE) or raise "#{name} hangs" }
    end

    def get(socket, path)
      response = UNIXSocket.open(socket) do |server|
        server.write("GET #{path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        server.read
      end
      raise "#{path} got #{response.lines.first.inspect}" unless response.start_with?("HTTP/1.1 200")
    end
  end
end
