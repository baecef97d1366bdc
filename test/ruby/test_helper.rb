# frozen_string_literal: true

require "fileutils"
require "json"
require "minitest/autorun"
require "rbconfig"
require "tmpdir"
require_relative "../../lib/slotlight/installation"

# Tests profile real processes of the Ruby that runs them, each test in a folder of its own.
class SlotlightTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  LIB = File.join(ROOT, "lib")
  PROGRAMS = File.join(ROOT, "test/programs")
  WORKLOADS = File.join(ROOT, "bench/workloads")
  COMMAND = File.join(LIB, Slotlight::Installation::COMMAND)
  EXTENSION = Slotlight::Installation.extension_for(Slotlight::Installation::RUBY_NAME)
  RUBY = RbConfig.ruby
  VERSION = RUBY_VERSION[/\A\d+\.\d+/].to_f
  RACTORS_END_RECORDING = VERSION < 3.3 || RUBY_VERSION.start_with?("3.4.")
  JITS = [[], *([["--yjit", "--yjit-call-threshold=2"]] if defined?(RubyVM::YJIT))].freeze
  PATIENCE = Integer(ENV.fetch("PATIENCE", 180))

  Result = Struct.new(:out, :err, :status)

  def self.inherited(subclass)
    super
    subclass.parallelize_me!
  end

  def setup
    @dir = File.realpath(Dir.mktmpdir("slotlight-test"))
    @groups = []
  end

  def teardown
    @groups.each { |group| signal_group(:KILL, group) }
    FileUtils.rm_rf(@dir)
  end

  private

  def path(name) = File.join(@dir, name)

  def write(name, text)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.write(path(name), text)
    name
  end

  def recordings = Dir.glob("*.slot", base: @dir).sort

  # Starts a command in a process group of its own, which teardown ends.
  def launch(*command, env: {}, **options)
    clean = ENV.keys.grep(/\A(SLOTLIGHT_|BUNDLE_|RUBYOPT\z|RUBYLIB\z)/).to_h { |name| [name, nil] }
    environment = clean.merge("SLOTLIGHT_RUBY_LIBRARY" => LIB, "BUNDLE_SILENCE_ROOT_WARNING" => "1", **env)
    Process.spawn(environment, *command, chdir: @dir, pgroup: true, **options).tap { |pid| @groups << pid }
  end

  # The seconds after which a command counts as hung.
  def patience = PATIENCE

  def finish(pid)
    waiter = Process.detach(pid)
    flunk "process #{pid} hangs" unless waiter.join(patience)
    # The number of an empty group can go to another process before teardown.
    @groups.delete(pid) unless signal_group(0, pid)
    waiter.value
  end

  def signal_group(signal, group)
    Process.kill(signal, -group)
  rescue Errno::ESRCH
    nil
  end

  def execute(*command, input: "", **options)
    streams = { in: path(write(".in", input)), out: path(".out"), err: path(".err") }
    status = finish(launch(*command, **streams, **options))
    Result.new(*streams.values_at(:out, :err).map { |file| File.read(file, encoding: "UTF-8") }, status)
  end

  def succeed(*command, **options)
    execute(*command, **options).tap { |result| assert_predicate result.status, :success?, result.err }
  end

  def slotlight(*arguments, **options) = execute(COMMAND, *arguments, **options)

  def run_command(*flags) = [COMMAND, "run", "-q", "-o", "out.slot", *flags, "--"]

  # Records `source`, as main.rb, into out.slot.
  def record(source, *flags, ruby: [], **options)
    succeed(*run_command(*flags), RUBY, *ruby, write("main.rb", source), **options)
  end

  # Runs `source` with the API loaded and no launcher.
  def run_with_api(source, ruby: [], **options)
    succeed(RUBY, *ruby, "-I#{LIB}", "-rslotlight", write("main.rb", source), **options)
  end

  # Starts a recording, and returns the launcher's pid and the program's first line once it has printed one.
  def record_in_background(source, *flags, **options)
    IO.pipe do |reader, writer|
      program = write("main.rb", "$stdout.sync = true\n#{source}")
      pid = launch(*run_command(*flags), RUBY, program, out: writer, **options)
      writer.close
      [pid, reader.gets || flunk("the program printed nothing")]
    end
  end

  def report(*files, **options)
    flags = options.flat_map { |name, value| value == true ? "--#{name}" : ["--#{name}", value.to_s] }
    files = ["out.slot"] if files.empty?
    JSON.parse(succeed(COMMAND, "report", *files, "--json", *flags).out)
  end

  def tally(*files, view: :allocations, of: "objects", **options)
    report(*files, view:, **options)["rows"].to_h { |row| row.values_at("name", of) }
  end

  def objects_of(name, *files, view: :allocations) = report(*files, view:, class: name).dig("total", "objects")

  # The warnings about a recording. Whether it is too short to judge depends on the machine's speed, and
  # GvlHoldersTest has what 3.1 can't see.
  def flaws(*files) = report(*files)["warnings"].grep_v(/too short to tell a leak|on Ruby 3\.1 waits for the GVL/)

  def completeness(*files) = report(*files)["processes"].map { |process| process["complete"] }

  def wait_until(&condition)
    deadline = Time.now + PATIENCE
    sleep 0.02 until yield || Time.now > deadline
    flunk "waited in vain for #{condition.source_location.join(":")}" if Time.now > deadline
  end

  def assert_one_line(pattern, text)
    assert_match(/\Aslotlight: .*\n\z/, text)
    assert_match pattern, text
  end

  def assert_warns(pattern, *files)
    assert_match pattern, report(*files)["warnings"].join("\n")
  end
end
