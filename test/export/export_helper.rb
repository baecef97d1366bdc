# frozen_string_literal: true

require_relative "../mono/mono_helper"
require_relative "../ruby/heap_helper"

# Exports are read back by the tools that they are for.
class ReaderTest < MonoTest
  include HeapHelper

  NODE = ENV.fetch("NODE", "node")
  SHOP = <<~RUBY
    class Session; end
    module Events
      @subscribers = []
      def self.add(session) = @subscribers << session
    end
    def keep = 3000.times { Events.add(Session.new) }
    def drop = 2000.times { Session.new }
    keep
    Thread.new do
      Thread.current.name = "worker"
      drop
      20.times { sleep 0.005 }
    end.join
    3.times { GC.start }
  RUBY
  EVERYTHING = %w[--alloc=exact --time=wall --snapshot].freeze

  private

  def record_case(name, *flags) = record(File.read("#{PROGRAMS}/cases/#{name}.rb"), *flags)

  # Returns the name of the file that it wrote, which ends in the format's.
  def export(format, *files, **options)
    name = "#{@exports = (@exports || 0) + 1}.#{format}"
    flags = options.map { |flag, value| "--#{flag}=#{value}" }
    @said = succeed(COMMAND, "export", *(files.empty? ? ["out.slot"] : files), "--format=#{format}", *flags, "-o",
                    name).err
    name
  end

  def total(field, *files, **options) = report(*files, **options).dig("total", field)

  # What the report charges to the top frame of each stack.
  def tops(field, *files, **options)
    rows = tally(*files, of: field, by: :stack, **options).map { |stack, value| [stack.split(";").last, value] }
    sum_by_name(rows.map { |name, value| [name.gsub("\\x3B", ";"), value] })
  end

  def sum_by_name(pairs)
    pairs.group_by(&:first).transform_values { _1.sum(&:last).round }.reject { |_, sum| sum.zero? }
  end

  def self_of(profiles, scale = 1)
    sum_by_name(profiles.flat_map { _1["self"].to_a }.map { |name, weight| [name, weight * scale] })
  end

  def node(script, *arguments)
    JSON.parse(succeed(NODE, "--require", "#{__dir__}/with_resolvers.cjs", "#{__dir__}/#{script}", *arguments).out)
  end

  def speedscope(*files) = node("read_speedscope.js", *files)

  def devtools(...) = node("read_devtools.js", ...)

  def pprof(file, *flags)
    result = succeed("go", "tool", "pprof", *flags, file, env: { "TZ" => "UTC" })

    assert_empty result.err.lines.grep_v(/\AFetched /)
    result.out
  end

  # The rows of `pprof -top` that have something of their own.
  def pprof_top(file, type, *flags)
    unit = %w[cpu wall time pause].include?(type) ? "ns" : "B"
    text = pprof(file, "-top", "-nodefraction=0", "-nodecount=0", "-unit=#{unit}", "-sample_index=#{type}", *flags)
    rows = text.split("cum%\n")[1].to_s.split(/^ *(-?\d+)\w* +\S+% +\S+% +\S+ +\S+%  /).drop(1)
    sum_by_name(rows.each_slice(2).map { |value, name| [name.chomp, Integer(value)] })
  end

  # Loads the file into the Firefox Profiler, and yields a lambda that asks it something. Its `load` command would give
  # the daemon half a second to start, and leave it outside the test's process groups.
  def firefox(file)
    command = [NODE, File.join(ROOT, "node_modules/.bin/profiler-cli")]
    env = { "PROFILER_CLI_SESSION_DIR" => path("session"), "PROFILER_CLI_NO_SYMBOLICATE" => "1" }
    launch(*command, "--daemon", path(file), "--session", "test", env:, %i[out err] => path("daemon.log"))
    # A client that comes before the daemon has written this deletes the session as a stale one.
    wait_until { File.size?(path("session/current.txt")) }
    wait_until do
      result = execute(*command, "status", "--session=test", env:)
      result.status.success? || result.err.match?(/load failed/i)
    end
    yield ->(*question) { JSON.parse(succeed(*command, *question, "--session=test", "--json", env:).out) }
  end

  # Thread by thread, since the profiler drops the weights of threads that it merges.
  def firefox_self(ask, scale = 1)
    threads = ask.call("thread", "list", "--limit=1000")["threads"].map { _1["threadHandle"] }
    functions = threads.flat_map { ask.call("thread", "functions", "--thread=#{_1}", "--limit=10000")["functions"] }
    sum_by_name(functions.map { [_1["name"], _1["selfSamples"] * scale] })
  end
end
