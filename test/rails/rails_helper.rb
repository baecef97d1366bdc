# frozen_string_literal: true

require "net/http"
require_relative "../../bench/shop"
require_relative "../ruby/test_helper"

# Tests on a copy of examples/rails. They need Ruby 3.4, and the gems that $RAILS_GEMS names.
class RailsTest < SlotlightTest
  def setup
    super
    @shop = Bench::Shop.new(@dir)
  end

  def teardown
    @shop.kill
    super
  end

  private

  def add(name, text) = write("examples/rails/#{name}", text)

  def add_gems(*names) = @shop.edit("Gemfile") { |gemfile| gemfile + names.map { "gem #{_1.inspect}\n" }.join }

  def launcher(*flags) = [Bench::Shop::SLOTLIGHT, "run", "-q", "-o", path("app-$PID.slot"), *flags, "--"]

  def in_shop(*command, env: {}) = succeed("env", "-C", @shop.root, *command, env: { **@shop.env, **env })

  # With no proxy, and with no retry to hide a failure.
  def get(url)
    Net::HTTP.new("127.0.0.1", @shop.port, nil).tap { _1.max_retries = 0 }.get(url, "connection" => "close")
  end

  def by_label(name = "Item") = tally(*recordings, class: name, by: :label)
end
