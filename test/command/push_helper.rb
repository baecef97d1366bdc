# frozen_string_literal: true

require_relative "../mono/mono_helper"
require_relative "pyroscope_mock"

# Each test pushes to a mock of its own.
class PushTest < MonoTest
  OBJECTS = "memory:alloc_objects:count:space:bytes"
  BYTES = "memory:alloc_space:bytes:space:bytes"
  LIVE_OBJECTS = "memory:inuse_objects:count:space:bytes"
  LIVE_BYTES = "memory:inuse_space:bytes:space:bytes"
  SESSIONS = "class Session; end\n$kept = Array.new(300) { Session.new }\n200.times { Session.new }\n"

  def setup
    super
    @mocks = []
    @server = mock
  end

  def teardown
    super
    @mocks.each(&:close)
  end

  private

  # Whether a small program has a native profile is up to chance, and so would the number of requests be.
  def run_command(*flags) = super("--native=off", *flags)

  def mock(**options) = PyroscopeMock.new(**options).tap { @mocks << _1 }

  # Neither a proxy nor credentials of whoever runs the tests are used.
  def push_env(env = {}) = ENV.keys.grep(/\APYROSCOPE_|_proxy\z/i).to_h { [_1, nil] }.merge(env)

  def push(*arguments, url: @server.url, env: {}) = slotlight("push", *arguments, "--url", url, env: push_env(env))

  def push_well(...) = push(...).tap { assert_predicate _1.status, :success?, _1.err }.err

  def push_badly(...) = push(...).tap { assert_equal 2, _1.status.exitstatus, _1.err }.err

  def start_push(*arguments)
    launch(COMMAND, "push", *arguments, "--url", @server.url, env: push_env, err: [path("push.log"), "a"])
  end

  def push_log = File.read(path("push.log"))

  def stop(pid, signal = :TERM)
    Process.kill(signal, pid)
    finish(pid)
  end

  def record_as(name, source = SESSIONS, *flags)
    record(source, *flags)
    File.rename(path("out.slot"), path(name))
  end

  def stored(class_name, type = OBJECTS, **selector)
    @server.query(type, **selector).sum { |sample, value| sample.stack.last == class_name ? value : 0 }
  end

  def reported(field, *files, view: :allocations) = report(*files, view:).dig("total", field)

  def assert_no_repeats = assert_equal(@server.profiles.map(&:id).uniq, @server.profiles.map(&:id))

  def receipts = path(Dir.glob(".slotlight-push-*", base: @dir).grep_v(/\.lock\z/).first)
end
