# frozen_string_literal: true

require "rubygems/package"
require "shellwords"
require_relative "../command/pyroscope_mock"
require_relative "../ruby/test_helper"

# The gems that bin/package wrote. $PACKAGE_RUBIES lists conda-forge's Rubies, which bring their own libraries, and
# $OLD_GLIBC is a folder with glibc 2.28. A root file system of just those has no compiler, header or shell.
class PackageTest < SlotlightTest
  GEM = Dir.glob("#{ROOT}/pkg/slotlight-*-x86_64-linux.gem").max_by { File.mtime(_1) }
  RUBIES = ENV.fetch("PACKAGE_RUBIES").split(":")
  OLD_GLIBC = ENV.fetch("OLD_GLIBC")
  INSTALL = %w[install --local --no-document --install-dir gems].freeze
  PROGRAM = <<~RUBY
    require "etc"
    require "zlib"
    class Item; end
    KEPT = Array.new(42) { Item.new }
    STREAMS = Array.new(100) { Zlib::Deflate.new }
    print Etc.confstr(Etc::CS_GNU_LIBC_VERSION)
  RUBY

  RUBIES.each do |ruby|
    define_method("test_#{File.basename(File.dirname(ruby, 2))}_is_recorded_in_a_bare_root") do
      install_in_bare_root(ruby)
      result = in_root("run", "-q", "--time", "cpu", "--alloc", "exact", "--snapshot", "-o", "out.slot", "--",
                       ruby, write("main.rb", PROGRAM))

      assert_equal ["glibc 2.28", ""], [result.out, result.err]
      assert_equal [42, "fast"], [objects_of("Item", view: :live), report.dig("processes", 0, "stacks")]
      assert_match(/KEPT → Array → Item/, in_root("heap", "out.slot", "--why", "Item").out)
      assert_match(/deflateInit2_ in libz/, in_root("report", "out.slot", "--view", "native").out)
    end
  end

  def test_the_command_has_every_output_in_a_bare_root
    server = PyroscopeMock.new
    install_in_bare_root(RUBIES.last)
    in_root("run", "--heap-map", "-o", "out.slot", "--", RUBIES.last, write("main.rb", PROGRAM))
    [%w[html -o out.html], %w[export --format pprof -o out.pb.gz], %w[heapmap -o frames],
     ["push", "--url", server.url]].each { in_root(*_1, "out.slot") }

    assert_match(/\A<!doctype html>/i, File.read(path("out.html"), 15))
    assert_includes Zlib.gunzip(File.binread(path("out.pb.gz"))), "Item"
    assert_equal "\x89PNG".b, File.binread(Dir.glob(path("frames/*.png")).first, 4)
    refute_empty server.requests
  ensure
    server&.close
  end

  def test_bundler_takes_the_precompiled_gem_over_the_source
    FileUtils.mkdir_p(path("vendor/cache"))
    FileUtils.cp(Dir.glob("#{ROOT}/pkg/*.gem"), path("vendor/cache"))
    write("Gemfile", "gem 'slotlight'")
    env = outside.merge("BUNDLE_PATH" => path("bundle"))
    succeed(RUBY, "-S", "bundle", "install", "--local", env:)
    succeed(RUBY, *%w[-S bundle exec slotlight run -o out.slot --], RUBY, write("main.rb", PROGRAM), env:)

    assert_equal([File.basename(GEM, ".gem")], Dir.glob(path("bundle/**/gems/slotlight-*")).map { File.basename(_1) })
    assert_equal 42, objects_of("Item")
  end

  def test_top_draws_on_a_terminal
    record(PROGRAM)
    top = "#{unpack}/lib/#{Slotlight::Installation::COMMAND} top out.slot"

    %w[xterm-256color tmux-256color screen xterm-kitty].each do |terminal|
      screen = succeed("script", "-qec", top, File::NULL, input: "q", env: { "TERM" => terminal }).out

      assert_match(/\e\[\?1049h.*main\.rb/m, screen)
    end
  end

  def test_the_command_for_musl_gives_the_same_report
    record(PROGRAM)
    command = "#{unpack}/lib/x86_64-linux-musl/#{Slotlight::Installation::COMMAND}"
    view = %w[report out.slot --view live --by class --json]

    assert_includes succeed("readelf", "-l", command).out, "/lib/ld-musl-x86_64.so.1"
    assert_equal slotlight(*view).out, succeed(command, *view, env: { "LD_LIBRARY_PATH" => musl_zlib }).out
  end

  def test_each_bundled_library_has_its_licence
    libraries = Dir.children("#{unpack}/lib/slotlight/native/lib")
    credits = File.read(path("gem/licenses/README.md")).scan(/^\| ([a-z]\S*) \|.*\| (.*) \|$/).to_h

    assert_equal libraries.sort, credits.values.flat_map { _1.split(", ") }.sort
    credits.each_key { refute_empty Dir.children(path("gem/licenses/#{_1}")) }
  end

  private

  def outside = { "SLOTLIGHT_RUBY_LIBRARY" => nil, "GEM_HOME" => path("gems"), "HOME" => @dir }

  def unpack = path("gem").tap { Gem::Package.new(GEM).extract_files(_1) }

  # Debian has no zlib for musl. The bundled one needs little enough of glibc to stand in.
  def musl_zlib = path("gem/lib/slotlight/native/lib")

  def install_in_bare_root(ruby)
    @ruby = ruby
    bare(ruby, File.join(File.dirname(ruby), "gem"), *INSTALL, GEM)
  end

  def in_root(*arguments) = bare(@ruby, "gems/bin/slotlight", *arguments)

  # The mounts are this command's own, and end with it.
  def bare(*command)
    shared = ["/dev", "/proc", File.dirname(@ruby, 2), File.dirname(GEM), @dir].to_h { [_1, _1] }
    mounts = { "/lib64" => "#{OLD_GLIBC}/lib64", "/usr/lib64" => "#{OLD_GLIBC}/usr/lib64", **shared }
    FileUtils.mkdir_p([*mounts.keys, "/tmp"].map { path("root#{_1}") })
    steps = mounts.map { |inside, source| ["mount", "--rbind", source, path("root#{inside}")].shelljoin }
    script = "#{steps.join(" && ")} && exec unshare --root=root --wd=#{@dir.shellescape} \"$@\""
    succeed("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command,
            env: { **outside, "LANG" => "C.UTF-8", "no_proxy" => "*" })
  end
end
