# frozen_string_literal: true

require_relative "rails_helper"

# A real Sidekiq, on a Redis of the test's own.
class JobsTest < RailsTest
  PLAIN = <<~RUBY
    class Item; def self.make(count) = count.times { new }.then { File.write("done", ".", mode: "a") }; end
    class PlainJob
      include Sidekiq::Job
      sidekiq_options retry: false
      def perform(count) = Item.make(count).then { raise "it broke" if count == 2 }
    end
  RUBY
  ACTIVE = <<~RUBY
    class MailJob < ActiveJob::Base
      self.queue_adapter = :sidekiq
      def perform(count) = Item.make(count)
    end
    Done = Class.new
    Rails.application.executor.to_complete { Done.new }
    class InlineJob < MailJob; end
    class Tagging
      Mark = Class.new
      def call(*) = Mark.new.then { yield }
    end
    Sidekiq.configure_server { |config| config.server_middleware { |chain| chain.add(Tagging) } }
  RUBY

  def setup
    super
    @env = { "REDIS_URL" => "unix://#{path("redis.sock")}", "RAILS_ENV" => "production" }
    launch("redis-server", "--port", "0", "--unixsocket", path("redis.sock"), "--save", "", out: File::NULL)
    wait_until { File.socket?(path("redis.sock")) }
    add_gems("sidekiq", "activejob")
    @shop.bundle
  end

  def test_in_rails_jobs_are_labelled_by_their_own_class
    @shop.edit("config/application.rb") { _1.sub(/^require "rails"\n/, %(\\0require "active_job/railtie"\n)) }
    add("config/initializers/jobs.rb", "Rails.application.config.after_initialize do\n" \
                                       "TOPLEVEL_BINDING.eval(#{(PLAIN + ACTIVE).inspect})\nend")
    in_shop(*launcher, RUBY, "-e", <<~RUBY, env: @env)
      require "./config/environment"
      [1, 2, 4].each { PlainJob.perform_async(_1) }
      [10, 20].each { MailJob.perform_later(_1) }
      InlineJob.perform_now(100)
    RUBY
    work_off(6)

    assert_equal({ "job=PlainJob" => 7, "job=MailJob" => 30, "job=InlineJob" => 100 }, by_label)
    assert_equal({ "job=PlainJob" => 3, "job=MailJob" => 2, "job=InlineJob" => 1 },
                 tally(*recordings, class: "Item", by: :label, of: "count"))
    assert_equal({ "job=PlainJob" => 3, "job=MailJob" => 2 }, by_label("Tagging::Mark"))
    assert_equal({ "job=PlainJob" => 3, "job=MailJob" => 2 }, by_label("Done").except("(no label)"))
  end

  def test_sidekiq_without_rails_needs_one_require
    add("jobs.rb", "require 'slotlight/sidekiq'\n#{PLAIN}")
    in_shop("bundle", "exec", "ruby", "-e", "require './jobs'; [1, 2, 4].each { PlainJob.perform_async(_1) }",
            env: @env)
    work_off(3, "-r", "./jobs.rb")

    assert_equal({ "job=PlainJob" => 7 }, by_label)
  end

  private

  def work_off(count, *flags)
    pid = launch("env", "-C", @shop.root, *launcher, "bundle", "exec", "sidekiq", *flags,
                 env: { **@shop.env, **@env }, %i[out err] => path("sidekiq.log"))
    wait_until { File.size?(@shop.file("done")) == count }
    Process.kill(:TERM, pid)

    assert_predicate finish(pid), :success?, File.read(path("sidekiq.log"))
  end
end
