# frozen_string_literal: true

require_relative "../ruby/heap_helper"
require_relative "rails_helper"

# What a reader is told of a real application under Puma, in its own words.
class RailsNamesTest < RailsTest
  include HeapHelper

  REQUESTS = 60

  def test_processes_templates_and_a_leaking_subscriber_are_named
    subscribe_line = subscribe_on_each_request
    @shop.start(*launcher)

    REQUESTS.times { assert_equal "200", get("/products/1").code }
    @shop.workers.each { succeed(COMMAND, "ctl", _1.to_s, "snapshot") }

    assert_titles
    assert_equal ["app/views/products/show.html.erb"], tally(*recordings, by: :method).keys.grep(/show.html.erb/)
    assert_empty report(*recordings, view: :allocations, by: :file)["rows"].select { _1["code"] == "app" }
                                                                           .map { _1["name"] }.grep(%r{/bin/})
    assert_entry subscribe_line
  end

  def test_a_rails_command_is_titled_and_its_binstub_is_not_the_application
    add("config/boot.rb", "require 'bundler/setup'")
    add("bin/rails", "APP_PATH = File.expand_path('../config/application', __dir__)\n" \
                     "require_relative '../config/boot'\nrequire 'rails/commands'")
    @shop.bundle
    in_shop(*launcher, RUBY, "bin/rails", "runner", "1")
    files = report(*recordings, view: :allocations, by: :file, app: true)

    assert_equal(["rails runner"], files["processes"].map { _1["title"] })
    assert_empty files["rows"].select { _1["code"] == "app" }.map { _1["name"] }.grep(%r{bin/rails})
  end

  private

  def subscribe_on_each_request
    name = "app/controllers/products_controller.rb"
    @shop.edit(name) { _1.sub("def show\n", "def show\nActiveSupport::Notifications.subscribe('sold') { @product }\n") }
    "#{@shop.file(name)}:#{File.readlines(@shop.file(name)).index { _1.include?("subscribe") } + 1}"
  end

  def assert_titles
    processes = report(*recordings)["processes"].to_h { [_1["pid"], _1.values_at("title", "role")] }

    assert_equal [["puma master", "parent"], ["puma worker 0", "worker"], ["puma worker 1", "worker"]],
                 processes.values.sort
  end

  # The busier worker has had at least half of the requests.
  def assert_entry(line)
    %w[ProductsController ActionDispatch::Request Puma::Client].each do |leaked|
      entry = @shop.workers.filter_map { heap("app-#{_1}.slot", why: leaked)["entry"] }.max_by { _1["objects"] }

      assert_equal line, entry["app_site"], entry
      assert_includes (REQUESTS / 2)..REQUESTS, entry["objects"]
    end
  end
end
