# frozen_string_literal: true

require_relative "push_helper"

class PushFailuresTest < PushTest
  BASIC = { "PYROSCOPE_BASIC_AUTH_USER" => "ann", "PYROSCOPE_BASIC_AUTH_PASSWORD" => "s3:cret" }.freeze
  TOKEN = { "PYROSCOPE_AUTH_TOKEN" => "s3:cret" }.freeze

  def setup
    super
    record(SESSIONS)
  end

  def test_credentials_and_the_tenant_come_from_the_environment
    { "Basic #{["ann:s3:cret"].pack("m0")}" => BASIC, "Bearer s3:cret" => TOKEN }.each do |authorization, env|
      @server = mock(authorization:, tenant: "shop")

      assert_one_line(/401: check PYROSCOPE_BASIC_AUTH_USER/, push_badly("out.slot", env:))
      push_well("out.slot", env: env.merge("PYROSCOPE_TENANT_ID" => "shop"))

      assert_equal [2, 500], [@server.requests.size, stored("Session")]
    end
  end

  def test_credentials_follow_no_redirect
    elsewhere = mock
    @server.meddler = ->(_) { [307, { "Location" => elsewhere.url + PyroscopeMock::PATH }] }

    assert_one_line(/307: a redirect is not followed/, push_badly("out.slot", env: TOKEN))
    assert_empty elsewhere.requests
  end

  def test_credentials_are_neither_printed_nor_stored
    @server.meddler = ->(request) { [500, {}, "you sent #{request.headers["authorization"]}"] }
    said = [BASIC, TOKEN].map { push_badly("out.slot", "--retries=0", env: _1) }
    said << push_badly("out.slot", url: @server.url.sub("//", "//ann:s3:cret@"))
    said << push_badly("out.slot", env: { "PYROSCOPE_AUTH_TOKEN" => "s3:cret\r\nX: y" })

    refute_match(/cret|#{["ann:s3"].pack("m0")}/, said.join + File.read(receipts))
    assert_equal 2, @server.requests.size
  end

  def test_it_tries_again_no_sooner_than_the_server_asks
    answers = [[503], [429, { "Retry-After" => 3 }]]
    @server.meddler = ->(_) { answers.shift }

    assert_match(/trying again.*503\n.*trying again.*429\n.*sent out.slot/m, push_well("out.slot"))
    assert_operator @server.requests[2].time - @server.requests[1].time, :>=, 3
    assert_equal 500, stored("Session")
  end

  def test_retries_are_bounded_and_the_next_run_sends_what_was_left
    @server.meddler = ->(_) { [429] }

    assert_match(/out.slot is left for later: the server answered 429/, push_badly("out.slot", "--retries=1"))
    @server.meddler = ->(_) { [429, { "Retry-After" => 86_400 }] }
    push_badly("out.slot")
    @server.meddler = nil

    assert_one_line(/sent out.slot/, push_well("out.slot"))
    assert_equal [4, 500], [@server.requests.size, stored("Session")]
  end

  def test_a_server_that_drops_the_connection_loses_nothing
    dropping = TCPServer.new("127.0.0.1", 0)
    thread = Thread.new { dropping.accept.close }

    assert_match(/left for later/, push_badly("out.slot", "--retries=0", url: "http://127.0.0.1:#{dropping.addr[1]}"))
    refute_match(/sent$/, File.read(receipts))
  ensure
    thread.kill
    dropping.close
  end

  def test_a_request_that_times_out_is_sent_again_unchanged_and_counts_once
    answers = [:mute]
    @server.meddler = ->(_) { answers.shift }

    assert_match(/timed out.*may have arrived already/m, push_well("out.slot", "--timeout=3"))
    assert_equal 1, @server.requests.map(&:body).uniq.size
    assert_equal 500, stored("Session")
  end

  def test_a_refusal_is_reported_and_stands_until_it_is_retried_on_request
    File.rename(path("out.slot"), path("first.slot"))
    record(SESSIONS)
    answers = [[400, {}, "outside of \e[31mingestion window\n"]]
    @server.meddler = ->(_) { answers.shift }

    assert_match(/first.slot is refused: .*400: outside of  \[31mingestion window\n.*sent .*out.slot/, push_badly("."))
    assert_match(/refused before: 1; --retry-refused/, push_badly("."))
    assert_equal 2, @server.requests.size
    push_well(".", "--retry-refused")

    assert_equal 1000, stored("Session")
  end

  def test_a_recording_that_always_fails_does_not_hold_up_the_rest
    File.rename(path("out.slot"), path("first.slot"))
    record(SESSIONS)
    @server.meddler = ->(request) { [500] if request.body == @server.requests.first.body }

    assert_match(/0 sent now, 0 sent before, 2 not sent/, push_badly(".", "--retries=0"))
    assert_match(%r{sent ./out.slot}, push_badly(".", "--retries=0"))
  end

  def test_something_else_at_the_url_is_not_taken_for_pyroscope
    assert_one_line(/404: there is no Pyroscope/, push_badly("out.slot", "--watch", url: "#{@server.url}/wrong"))
    @server.meddler = ->(_) { [200, { "Content-Type" => "text/html" }, "<p>Sign in"] }

    assert_one_line(/it is a web page/, push_badly("out.slot"))
    @server.meddler = nil
    push_well("out.slot", url: @server.url + PyroscopeMock::PATH)

    assert_equal 500, stored("Session")
  end

  def test_bad_usage_gets_one_line_and_sends_nothing
    { %w[--tag=env] => /KEY=VALUE/, %w[--tag=a.b=c] => /letters, digits/, %w[--tag=a=] => /needs a value/,
      ["--tag=a=\xFF"] => /UTF-8/, %w[--tag=__name__=x] => /uses itself/, %w[--tag=pid=1] => /uses itself/,
      %w[--service=a --tag=service_name=b] => /twice/, (1..15).map { "--tag=t#{_1}=x" } => /too many/,
      %w[--timeout=0] => /--timeout must/, %w[--retries=x] => /--retries must/, %w[--wach] => /bad option/,
      %w[gone.slot] => /gone.slot: No such file/, %w[--state=main.rb] => /cannot write/ }.each do |flags, pattern|
      assert_one_line pattern, push_badly("out.slot", *flags)
    end
    assert_one_line(/name recordings and a server/, slotlight("push", "out.slot").err)
    assert_one_line(/starts with http/, push_badly("out.slot", url: "file://#{path("sink")}"))
    assert_one_line(/or neither/, push_badly("out.slot", env: BASIC.first(1).to_h))
    assert_one_line(/not both/, push_badly("out.slot", env: BASIC.merge(TOKEN)))
    assert_empty @server.requests
  end

  def test_files_that_are_no_recordings_are_named_and_the_rest_are_sent
    write("junk.slot", "junk")
    File.mkfifo(path("pipe.slot"))
    Dir.mkdir(path("empty"))
    said = push_badly(".")

    assert_match(/junk.slot: not a Slotlight recording/, said)
    assert_match(/pipe.slot: not a regular file/, said)
    assert_equal 500, stored("Session")
    assert_one_line(/no recording to send/, push_badly("empty"))
  end
end
