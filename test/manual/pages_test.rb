# frozen_string_literal: true

require_relative "../ruby/cgroup_helper"
require_relative "../ruby/test_helper"
require_relative "typed_page"

# Types the commands of each page in a copy of examples/manual. The pages show what Ruby 3.4 gives.
# The tutorial needs Rails, and is tested with it.
class PagesTest < SlotlightTest
  include CgroupHelper

  PAGES = (Dir.glob("#{ROOT}/{README,docs/*}.md") - ["#{ROOT}/docs/tutorial.md"]).to_h { [_1, TypedPage.new(_1)] }
  RUNNING_PID = "4242"

  PAGES.reject { |_, page| page.steps.empty? }.each do |file, page|
    define_method("test_#{File.basename(file, ".md")}_prints_what_it_shows") do
      outputs = type(page)

      page.steps.zip(outputs) do |step, output|
        step.text.to_s.each_line { assert_match TypedPage.pattern(_1), output, _1 }
      end
    end
  end

  private

  def type(page)
    script = page.script(path("step-"))
    prepare(script)
    script = script.gsub(RUNNING_PID, start_process(script).to_s) if script.include?(RUNNING_PID)
    status = execute("bash", "-euo", "pipefail", write("page.sh", script), env:).status
    outputs = Dir.glob(path("step-*")).map { File.read(_1, encoding: "UTF-8") }

    assert_predicate status, :success?, outputs.last
    outputs
  end

  def env
    { "PATH" => "#{path("bin")}:#{ROOT}/exe:#{File.dirname(RUBY)}:#{ENV.fetch("PATH")}", "RUBYLIB" => "#{LIB}:#{@dir}" }
  end

  # A page may read the recording of an example without making it first.
  def prepare(script)
    FileUtils.cp(Dir.glob("#{ROOT}/examples/{demo,manual}/*"), @dir)
    # The Gemfile's line has its own test, among those of installing.
    FileUtils.chmod("+x", path(write("bin/bundle", %(#!/bin/sh\nshift\nexec "$@"\n))))
    build_thumbnail if script.include?("shop.")
    %w[app shop].select { script.include?(" #{_1}.slot") && !script.include?("-o #{_1}.slot") }.each do |name|
      succeed(COMMAND, "run", "--snapshot", "-o", "#{name}.slot", "--", RUBY, "#{name}.rb", env:)
    end
  end

  def build_thumbnail
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
    succeed("cc", "-g", "-shared", "-fPIC", *headers, "-o", "thumbnail.so", "thumbnail.c")
  end

  # One that fills its container, or else one that waits.
  def start_process(script)
    command = script.include?("--snapshot-at") ? [*in_cgroup(300), RUBY, "export.rb"] : [RUBY, "-e", "sleep"]
    write("started.rb", 'File.write("started", "")')
    pid = launch(*command, env: env.merge("RUBYOPT" => "-rstarted"))
    Process.detach(pid)
    wait_until { File.exist?(path("started")) }
    pid
  end
end
