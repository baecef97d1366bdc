# frozen_string_literal: true

require_relative "install_helper"

# Slotlight as users get it: outside the checkout, from a gem and from git.
class InstallTest < SourceCopyTest
  # All other tests run what bin/setup has built from the same Makefiles, with their own flags.
  UNOPTIMISED = "-O0 -g0 -fno-lto"

  def test_the_gem_works_after_its_folder_is_moved
    install_gem
    FileUtils.rm_r(path("source"))
    FileUtils.mv(path("gems"), path("moved gems"))
    env = outside("GEM_HOME" => path("moved gems"))
    result = succeed(RUBY, "moved gems/bin/slotlight", "run", "-o", "out.slot", "--", RUBY, "-e", PROGRAM, env:)
    succeed(RUBY, "-rslotlight", "-e", "Slotlight.record(output: 'api.slot') { eval ARGV[0] }", PROGRAM, env:)

    assert_match(/^Allocated: /, result.err)
    assert_equal [42, 42], [objects_of("Item"), objects_of("Item", "api.slot")]
    assert_records_mono(RUBY, "moved gems/bin/slotlight", "run", "--", "mono", env:)

    # RubyGems can be told to keep what it compiles out of the gem's own folder.
    FileUtils.rm_r(Dir.glob(path("moved gems/gems/*/lib/slotlight/native")))
    succeed(RUBY, "moved gems/bin/slotlight", "run", "-o", "apart.slot", "--", RUBY, "-e", PROGRAM, env:)

    assert_equal 42, objects_of("Item", "apart.slot")
  end

  def test_the_gem_installs_where_nothing_can_be_compiled
    compilers = [RbConfig::CONFIG["CC"].split.first, "cc"].map { |name| path(write("broken/#{File.basename(name)}", "#!/bin/sh\nexit 1")) }
    FileUtils.chmod("+x", compilers)
    install_gem("PATH" => "#{path("broken")}:#{outside["PATH"]}")
    result = succeed(RUBY, "-rslotlight", "-e", "p Slotlight.record { 1 }", env: outside("GEM_HOME" => path("gems")))

    assert_equal "1\n", result.out
    assert_one_line(/runs unprofiled/, result.err)
  end

  def test_a_gemfile_with_a_git_url
    git = ["git", "-C", "source", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    [%w[init -q], %w[add .], %w[commit -qm Release]].each { |command| succeed(*git, *command) }
    write("Gemfile", "gem 'slotlight', git: #{path("source").inspect}")
    env = outside("BUNDLE_PATH" => path("bundle"))
    succeed(RUBY, "-S", "bundle", "install", env:)
    succeed(RUBY, "-S", "bundle", "exec", "slotlight", "run", "-o", "out.slot", "--",
            RUBY, "-e", "require 'slotlight'; #{PROGRAM}", env:)

    assert_equal 42, objects_of("Item")
  end

  def test_a_gc_tracer_program_needs_only_its_gemfile_line_changed
    install_gem
    write("Gemfile", "gem 'slotlight', require: 'rack/gc_tracer'")
    env = outside("GEM_HOME" => path("gems"))
    program = "Bundler.require\n" \
              "GC::Tracer.start_logging('log') { GC::Tracer.start_objspace_recording('film') { GC.start } }"
    succeed(RUBY, "-S", "bundle", "install", "--local", env:)
    succeed(RUBY, "-rbundler/setup", "-e", program, env:)
    succeed(RUBY, "gems/bin/slotlight-objspace-convert", "film", env:)

    assert_match(/^end_sweep\t/, File.read(path("log")))
    assert_match(%r{data:image/png.*addEventListener}m, File.read(path("film/viewer.html")))
  end

  def test_on_another_frame_layout_the_self_test_falls_back_to_the_public_api
    build_extension("-DSL_VM_FRAME_PADDING=6")
    result = record(PROGRAM, env: { "SLOTLIGHT_RUBY_LIBRARY" => path("source/lib") })

    assert_one_line(/failed its self-test/, result.err)
    assert_equal "public", report.dig("processes", 0, "stacks")
    assert_equal({ "main.rb:1" => 42 }, tally(class: "Item"))
  end

  def test_on_another_page_layout_ruby_is_asked_what_is_alive
    build_extension("-DSL_VM_PAGE_FIELDS=3")
    record("class Item; end\nKEPT = Array.new(5000) { Item.new }\nThread.new { 90_000.times { Item.new } }.join",
           env: { "SLOTLIGHT_RUBY_LIBRARY" => path("source/lib") })

    assert_equal [95_000, 5000], [objects_of("Item"), objects_of("Item", view: :live)]
  end

  private

  # The installs compile the same source in different folders, so they share a cache of the compiler's.
  def outside(env = {})
    { "SLOTLIGHT_RUBY_LIBRARY" => nil, "PATH" => "#{File.dirname(RUBY)}:/usr/lib/ccache:#{ENV.fetch("PATH")}",
      "CFLAGS" => UNOPTIMISED, **env }
  end

  def build_extension(flag)
    options = { env: outside("CFLAGS" => "#{UNOPTIMISED} #{flag}"), chdir: path("source/ext/slotlight") }
    succeed(RUBY, "extconf.rb", **options)
    succeed("make", "install", "sitearchdir=../../lib", **options)
  end

  def install_gem(env = {})
    succeed(RUBY, "-S", "gem", "build", "slotlight.gemspec", "--output", path("slotlight.gem"),
            env: outside, chdir: path("source"))
    succeed(RUBY, "-S", "gem", "install", "--local", "--no-document", "--install-dir", "gems", "slotlight.gem",
            env: outside("GEM_HOME" => path("gems"), **env))
  end
end
