# frozen_string_literal: true

require_relative "tracer_helper"

class TracerRackTest < TracerTest
  # Rack::Lint raises on any breach of the Rack 3 specification.
  SERVER = <<~RUBY
    require "json"
    require "rack"
    require "rack/gc_tracer"
    def serve(lint: true, **options)
      Rack::MockRequest.new(Rack::Builder.app do
        use Rack::Lint if lint
        use Rack::GCTracerMiddleware, **options
        run ->(_env) { GC.start; [200, { "content-type" => "text/plain" }, ["hello"]] }
      end)
    end
    def show(*responses) = puts(JSON.generate(responses.map { |r| [r.status, r.content_type, r.body] }))
    3.times { GC.start }
    GC.disable
  RUBY

  def test_requests_are_counted_in_the_columns_of_the_real_gem
    real, ours = %i[run_real run_ours].map do |runner|
      result = send(runner, <<~RUBY)
        #{SERVER}
        server = serve(lint: false, view_page_path: "/gc", filename: "log", events: %i[start])
        show server.get("/"), server.get("/other")
        server.get("/gc")
      RUBY
      [result.out.lines.first, log.first.keys, column("type"), column("accesses")]
    end

    assert_equal real, ours
    assert_equal %w[1 2], ours.last
  end

  def test_the_pages_pass_rack_lint_and_escape_the_log
    html, text, head = responses(<<~RUBY)
      server = serve(view_page_path: "/gc", filename: "log")
      server.get("/")
      GC::Tracer.custom_event_logging("<b>two & words</b>")
      Dir.chdir("/")
      show server.get("/gc"), server.get("/gc/text"), server.head("/gc")
    RUBY

    assert_equal [200, "text/plain", File.read(path("log"))], text
    assert_equal [[200, "text/html"], [200, "text/html", ""]], [html.first(2), head]
    assert_equal ["type", *PHASES, "&lt;b&gt;two &amp; words&lt;/b&gt;"], html.last.scan(/<tr><t[hd]>([^<]*)/).flatten
  end

  def test_with_no_file_there_is_no_page_and_a_lost_file_is_not_found
    unnamed, lost = responses(<<~RUBY)
      unnamed = serve(view_page_path: "/gc", custom_fields: nil).get("/gc")
      server = serve(view_page_path: "/gc", logging_filename: "log")
      File.delete("log")
      show unnamed, server.get("/gc")
    RUBY

    assert_equal ["hello", 404], [unnamed.last, lost.first]
  end

  private

  def responses(source) = JSON.parse(run_ours("#{SERVER}\n#{source}").out)
end
