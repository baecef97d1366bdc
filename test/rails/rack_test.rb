# frozen_string_literal: true

require_relative "../browser/browser_helper"
require_relative "rails_helper"

# The middleware without Rails, between two Rack::Lints.
class RackTest < RailsTest
  include Browser

  PRELUDE = <<~RUBY
    require "rack"
    require "slotlight/rack"
    class Item; def self.make(count) = count.times { new }; end
    def client(app, **options) = Rack::MockRequest.new(Rack::Lint.new(Slotlight::Middleware.new(app, **options)))
  RUBY

  def test_a_rack_application_names_its_routes_before_or_during_the_request
    result = rack(<<~RUBY, *launcher)
      app = lambda do |env|
        Item.make(1)
        Slotlight::Middleware.route(env, "users") if env["PATH_INFO"].start_with?("/users/")
        Item.make(10)
        raise "out" if env["PATH_INFO"] == "/users/0"
        [200, {}, ["ok"]]
      end
      web = client(app, route: ->(env) { "health" if env["PATH_INFO"] == "/up" })
      %w[/up /users/1 /users/0 /other].each { |url| web.get(url) rescue puts $!.message }
      app.call("PATH_INFO" => "/users/1")
      p Slotlight.labels
    RUBY

    assert_equal({ "endpoint=health" => 11, "endpoint=users" => 20, "endpoint=(unrouted)" => 13, "(no label)" => 11 },
                 by_label)
    assert_equal "out\n{}\n", result.out
  end

  def test_streamed_bodies_keep_the_label_and_their_own_methods
    result = rack(<<~RUBY, *launcher)
      parts = Rack::BodyProxy.new(Enumerator.new { |out| Item.make(1); out << "each" }) { Item.make(10) }
      stream = proc { |out| Item.make(100); out << "call"; out.close }
      bodies = { "each" => parts, "call" => stream, "array" => ["array"], "file" => File.open(__FILE__) }
      app = Slotlight::Middleware.new(->(env) { [200, {}, bodies[env["name"]]].freeze }, route: ->(env) { env["name"] })
      sent = bodies.keys.map { |name| app.call("name" => name)[2] }
      methods = ->(body) { %i[each call close to_ary to_path].select { body.respond_to?(_1) } }
      p sent.map(&methods) == bodies.values.map(&methods), sent.last(2) == bodies.values.last(2)
      sent[0].each { puts _1 }
      sent[0].close
      sent[1].call($stdout)
    RUBY

    assert_equal "true\ntrue\neach\ncall", result.out
    assert_equal({ "endpoint=each" => 11, "endpoint=call" => 100 }, by_label)
  end

  def test_sinatra_routes_are_named_by_their_pattern
    rack(<<~RUBY, *launcher)
      require "sinatra/base"
      class App < Sinatra::Base
        set :environment, :production
        use Slotlight::Middleware
        get("/users/:id") { Item.make(1).to_s }
        post("/users/:id") { stream { |out| out << Item.make(10).to_s } }
        not_found { Item.make(100).to_s }
      end
      web = Rack::MockRequest.new(App)
      [web.get("/users/1"), web.get("/users/2"), web.post("/users/3"), web.get("/other")]
    RUBY

    assert_equal({ "endpoint=GET /users/:id" => 2, "endpoint=POST /users/:id" => 10, "endpoint=(unrouted)" => 100 },
                 by_label)
  end

  def test_a_report_has_the_whole_request_and_hides_no_exception
    result = rack(<<~RUBY, env: { "RACK_ENV" => "development", "TMPDIR" => @shop.file("tmp") })
      body = Rack::BodyProxy.new(Enumerator.new { |out| Item.make(4321); out << "late" }) { puts "closed" }
      web = client(->(env) { env["PATH_INFO"] == "/" ? [200, {}, body] : raise("it broke") }, report: true)
      web.get("/broken?slotlight") rescue puts $!.message
      File.write("page.html", web.get("/?slotlight").body)
      p web.head("/?slotlight").body, Slotlight.running?, Dir.children(ENV["TMPDIR"])
      Slotlight.record(output: "own.slot") { web.get("/?slotlight").then { puts _1.status, _1.body, Slotlight.running? } }
    RUBY
    row = browse("page.html", <<~JS)
      await page.evaluate(() => (location.hash = "view=table&by=class&measure=objects"));
      return await page.getByRole("row").filter({ hasText: "Item" }).first().innerText();
    JS

    assert_match(/\Ait broke\nclosed\n""\nfalse\n\[\]\n409\nSlotlight is already recording to .*own.slot.*\ntrue\n\z/,
                 result.out)
    assert_includes row, "4,321"
  end

  def test_a_report_needs_every_name_of_the_environment_to_say_development
    environments = [{}, { "RACK_ENV" => "production" }, { "RACK_ENV" => "development", "APP_ENV" => "production" }]

    environments.each do |env|
      assert_equal "own",
                   rack('print client(proc { [200, {}, ["own"]] }, report: true).get("/?slotlight").body', env:).out
    end
  end

  def test_the_middleware_loads_no_other_library
    result = succeed(RUBY, "-w", "-I#{LIB}", "-e", <<~RUBY)
      before = $LOADED_FEATURES.dup
      require "slotlight"
      require "slotlight/rack"
      Slotlight::Middleware.new(proc { [200, {}, []] }).call({})
      puts ($LOADED_FEATURES - before).reject { _1.start_with?(#{LIB.inspect}) }
    RUBY

    assert_equal ["", ""], [result.out, result.err]
  end

  def test_what_the_server_calls_afterwards_keeps_the_label
    rack(<<~RUBY, *launcher)
      app = lambda do |env|
        Slotlight::Middleware.route(env, "late")
        env["rack.response_finished"] << proc { |_env, status| Item.make(status) }
        raise "out" if env["fail"]
        [200, {}.freeze, Rack::BodyProxy.new(["array"]) { Item.make(10); env["rack.after_reply"] << -> { Item.make(100) } }]
      end
      [false, true].each do |fail|
        env = { "fail" => fail, "rack.response_finished" => [], "rack.after_reply" => [] }
        Slotlight::Middleware.new(app).call(env)[2].close rescue nil
        env["rack.after_reply"].each(&:call)
        env["rack.response_finished"].each { _1.call(env, 1, {}, nil) }
      end
      Item.make(1000)
    RUBY

    assert_equal({ "endpoint=late" => 112, "(no label)" => 1000 }, by_label)
  end

  private

  def rack(source, *launcher, env: {})
    succeed(*launcher, RUBY, "-I#{LIB}", write("main.rb", PRELUDE + source), env: { **@shop.env, **env })
  end
end
