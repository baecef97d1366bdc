# frozen_string_literal: true

require_relative "rails_helper"

class RequestsTest < RailsTest
  CONTROLLERS = <<~RUBY
    class Item; def self.make(count) = count.times { new }; end

    class ThingsController < ActionController::Base
      before_action { Item.make(1) }
      def show = Slotlight.label(plan: "free") { Item.make(10) }.then { render plain: "shown" }
      def broken = raise("it broke")
      def remember = (cookies[:seen] = "yes").then { head :ok }
      def lazy
        headers["last-modified"] = "0"
        self.response_body = Enumerator.new { |out| 3.times { Item.make(100); out << "part" } }
      end
    end

    class LiveController < ActionController::Base
      include ActionController::Live
      def show = 2.times { Item.make(1000); response.stream.write("live") }.then { response.stream.close }
    end

    class BareController < ActionController::Metal
      def show = self.response_body = Item.make(7).to_s
    end

    class Trailer
      Mark = Class.new
      def initialize(app) = @app = app
      def call(env) = @app.call(env).tap { Mark.new }
    end
    Rails.application.config.middleware.insert_after ActionDispatch::Executor, Trailer
  RUBY
  ROUTES = <<~RUBY
    Rails.application.routes.draw do
      %w[broken lazy remember about].each { |action| get action => "things#\#{action}" }
      get "things/:id" => "things#show"
      get "live" => "live#show"
      get "bare" => "bare#show"
      get "old/:id" => redirect("/things/1")
      get "never/:id" => proc { [200, {}, []] }, constraints: ->(_) { false }
      mount proc { [200, {}, [Item.make(5).to_s]] } => "/mounted"
      get "any/:action", controller: "things"
    end
  RUBY

  def setup
    super
    add("config/initializers/things.rb", CONTROLLERS)
    add("config/routes.rb", ROUTES)
    add("app/views/things/about.html.erb", "about")
  end

  def test_requests_are_labelled_by_their_route_and_never_their_url
    @shop.start(*launcher)
    answers = { "/things/secret1" => "200", "/things/secret2?secret3" => "200", "/broken" => "500", "/about" => "200",
                "/bare" => "200", "/mounted/secret4" => "200", "/old/secret5" => "301", "/secret6" => "404",
                "/never/secret7" => "404", "/any/secret8" => "404" }

    assert_equal(answers, answers.to_h { |url, _| [url, get(url).code] })
    assert_equal %w[partpartpart livelive], [get("/lazy").body, get("/live").body]
    @shop.stop

    assert_equal({ "things#show" => 2, "things#show, plan=free" => 20, "things#broken" => 1, "things#about" => 1,
                   "things#lazy" => 301, "live#show" => 2000, "bare#show" => 7, "/mounted" => 5 }, endpoints("Item"))
    assert_equal({ "things#show" => 2, "things#broken" => 1, "things#about" => 1, "things#lazy" => 1, "live#show" => 1,
                   "bare#show" => 1, "/mounted" => 1, "/old/:id(.:format)" => 1, "/any/:action(.:format)" => 1,
                   "(unrouted)" => 2 }, endpoints("Trailer::Mark"))
    counts = tally(*recordings, by: :label, of: "count")

    assert_empty counts.keys.grep(/secret/)
    assert_equal([2, 2, 1, 1, 1], ["things#show", "things#show, plan=free", "things#lazy", "things#broken", "live#show"]
                 .map { counts["endpoint=#{_1}"] })
  end

  def test_in_development_a_request_can_answer_with_its_report
    @shop.start(environment: "development")
    page = get("/things/1?a=b&slotlight")
    broken = get("/broken?slotlight")

    assert_equal ["200", "text/html"], [page.code, page.content_type]
    assert_match(/<title>.*Slotlight/i, page.body)
    assert_equal ["500", true], [broken.code, broken.body.include?("it broke")]
    assert_match(/\Aseen=yes/, get("/remember?slotlight")["set-cookie"])
    assert_equal(%w[shown shown], ["", "?not_slotlight&a=slotlight"].map { get("/things/1#{_1}").body })
  end

  def test_there_is_no_report_in_production_or_unless_it_is_switched_on
    @shop.edit("config/application.rb") { _1.sub(/^.*slotlight.*\n/, "") }
    add("config/initializers/report.rb", "Rails.application.config.slotlight.report = true if ENV['ON']")
    add("ask.rb", <<~RUBY)
      require_relative "config/environment"
      response = Rack::MockRequest.new(Rails.application).get("/things/1?slotlight", "HTTP_HOST" => "localhost")
      print response.status, " ", response.body[0, 9].downcase
    RUBY
    @shop.bundle
    answers = [%w[production 1], ["development", nil], %w[development 1]].map do |name, on|
      in_shop(RUBY, "ask.rb", env: { "RAILS_ENV" => name, "RACK_ENV" => "development", "ON" => on }).out
    end

    assert_equal ["200 shown", "200 shown", "200 <!doctype"], answers
  end

  def test_the_railtie_loads_when_the_launcher_is_another_copy
    FileUtils.mkdir(path("other"))
    FileUtils.cp_r([LIB, File.join(ROOT, "exe")], path("other"))
    add("ask.rb", "require './config/environment'; Rack::MockRequest.new(Rails.application).get('/bare')")
    @shop.bundle
    result = in_shop(path("other/exe/slotlight"), *launcher.drop(1), RUBY, "ask.rb", env: { "RAILS_ENV" => "test" })

    assert_equal({ "bare#show" => 7 }, endpoints("Item"))
    refute_match(/already initialized|redefined/, result.err)
  end

  def test_an_application_without_the_gem_gets_no_middleware
    @shop.edit("Gemfile") { _1.sub(/^gem "slotlight".*/, "") }
    @shop.bundle
    result = in_shop(*launcher, RUBY, "-r./config/environment", "-e", "p Slotlight.running?, defined?(Slotlight::Middleware)",
                     env: { "RAILS_ENV" => "test" })

    assert_equal "true\nnil\n", result.out
  end

  def test_the_executors_callbacks_a_hijack_and_a_routed_error_page_belong_to_the_request
    add("config/initializers/late.rb", <<~RUBY)
      Done = Class.new
      Rails.application.executor.to_complete { Done.new }
      Rails.application.config.exceptions_app = Rails.application.routes
      class LateController < ActionController::Base
        def error = render(plain: "sorry \#{Item.make(30)}", status: 500)
        def hijack
          headers["rack.hijack"] = proc { |io| Item.make(400); io.write("taken"); io.close }
          head :ok
        end
      end
      Rails.application.routes.append do
        get "hijack" => "late#hijack"
        %w[404 500].each { get _1 => "late#error" }
      end
    RUBY
    @shop.start(*launcher)

    assert_equal(["sorry 30", "sorry 30", "sorry 30", "taken"], %w[/broken /none /500 /hijack].map { get(_1).body })
    @shop.stop

    assert_equal({ "things#broken" => 31, "(unrouted)" => 30, "late#error" => 30, "late#hijack" => 400 },
                 endpoints("Item"))
    assert_equal({ "things#broken" => 1, "(unrouted)" => 1, "late#error" => 1, "late#hijack" => 1 }, endpoints("Done"))
  end

  private

  def endpoints(name) = by_label(name).transform_keys { _1.delete_prefix("endpoint=") }
end
