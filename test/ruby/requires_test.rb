# frozen_string_literal: true

require_relative "test_helper"

# What loading a file makes belongs to that file.
class RequiresTest < SlotlightTest
  CODE = Array.new(2000) { "def method_#{_1}(a, b) = [a, b, #{_1}].map { |x| x.to_s * 2 }\n" }.join
  # As bootsnap does: it wraps require, and compiles each file in code of its own.
  LOADER = <<~RUBY
    module Kernel
      alias plain_require require
      def require(name) = plain_require(name)
    end
    def (RubyVM::InstructionSequence).load_iseq(path) = load_from_binary(compile(File.read(path), path, path).to_binary)
  RUBY

  def setup
    super
    write("gems/big-1.0/lib/big.rb", "require 'big/code'\nBIG = 'x' * 1_000_000\n")
    write("gems/big-1.0/lib/big/code.rb", CODE)
    write("gems/slow-1.0/lib/slow.rb", "sleep 0.3\n")
    write("gems/loader-1.0/lib/loader.rb", LOADER)
  end

  def test_the_tree_has_each_files_own_memory_and_time
    load_gems("%w[slow big].each { require _1 }")
    big, code, slow = rows = files

    assert_equal([["big.rb", 0], ["code.rb", 1], ["slow.rb", 0]], rows.map { [File.basename(_1["name"]), _1["depth"]] })
    assert_in_delta 1_000_000, big["bytes"], 20_000
    assert_equal([big["total_bytes"], big["total_ns"]], %w[bytes self_ns].map { big[_1] + code[_1] })
    assert_operator slow["self_ns"], :>=, 3e8
    assert_operator slow["bytes"], :<, 20_000
    assert_equal big["total_bytes"], tally(view: :requires, by: :gem, of: "bytes")["big"]
  end

  def test_compiled_code_is_its_files_whoever_compiles_it
    ["", "require 'loader'"].product(JITS).each do |loader, jit|
      said = load_gems(<<~RUBY, "--stacks=checked", ruby: jit)
        require "objspace"
        #{loader}
        def size = GC.start || ObjectSpace.count_objects_size[:TOTAL]
        before = size
        require "big"
        p size - before
      RUBY
      gems = tally(view: :live, by: :gem, of: "bytes")

      assert_empty said.err
      assert_in_epsilon Integer(said.out), gems["big"], 0.15, loader
      assert_operator gems.fetch("loader", 0), :<, 20_000
      assert_match(/big.rb:2\z/, tally(view: :live, class: "String").keys.first)
    end
  end

  def test_every_way_to_load_is_seen_and_a_file_that_is_loaded_already_is_not
    %w[relative loaded auto path].each { write("#{_1}.rb", "#{_1.capitalize} = 'x' * 100_000\n") }
    load_gems(<<~RUBY)
      require "pathname"
      require_relative "relative"
      load "loaded.rb"
      autoload :Auto, File.expand_path("auto.rb")
      Auto
      Thread.new { Kernel.require Pathname("path.rb").expand_path }.join
      100_000.times { require_relative "relative" }
      begin; require "missing"; rescue LoadError; end
    RUBY
    rows = files.select { _1["code"] == "app" }

    assert_equal %w[auto.rb loaded.rb path.rb relative.rb], rows.map { File.basename(_1["name"]) }.sort
    rows.each { assert_in_delta 100_000, _1["bytes"], 10_000 }

    assert_operator File.size(path("out.slot")), :<, 1_000_000
  end

  def test_an_extension_has_what_its_init_makes
    load_gems("require 'openssl'")

    assert_operator report(view: :requires)["rows"].find { _1["name"].end_with?("/openssl.so") }["bytes"], :>, 100_000
  end

  def test_the_program_sees_the_same_methods_frames_and_errors
    write("inner.rb", "puts caller\nraise 'planned'\n")
    source = <<~RUBY
      p %i[require require_relative load].map { method(_1).then { |own| [own.arity, own.source_location, own.owner] } }
      [-> { require_relative "inner" }, -> { require "missing" }, -> { load }, -> { require nil }].each do |call|
        call.()
      rescue Exception => e
        p e, e.backtrace
      end
    RUBY

    assert_equal succeed(RUBY, write("main.rb", source)).out, record(source).out
  end

  def test_loading_goes_on_after_the_recording_and_in_a_child
    write("forks.rb", "Process.wait(fork { require 'slow' })\nSlotlight.stop\nrequire 'big'\n")
    load_gems("require_relative 'forks'\np BIG.size")

    assert_equal(["slow.rb"], files(*recordings).select { _1["self_ns"].positive? }.map { File.basename(_1["name"]) })
  end

  def test_without_objects_it_has_the_times_and_a_kill_keeps_the_memory
    load_gems("require 'big'; load 'slow.rb'", "--alloc=off")

    assert_equal "slow", report(view: :requires, by: :gem).dig("rows", 0, "name")
    write("dies.rb", "#{CODE}GC.start\nsleep 0.3\nProcess.kill(:KILL, $$)\n")
    execute(*run_command, RUBY, "-e", "require './dies'")

    assert_operator report(view: :requires)["rows"].find { _1["name"].end_with?("dies.rb") }["bytes"], :>, 500_000
  end

  def test_the_text_and_its_options
    load_gems("require 'big'; require 'slow'")
    text = slotlight("report", "out.slot", "--view", "requires", "--match", "code").out

    assert_match(%r{  big-1.0/lib/big.rb\n.*   big-1.0/lib/big/code.rb\n\n}, text)
    refute_includes text, "slow"
    assert_one_line(/--by file or --by gem/, slotlight(*%w[report out.slot --view requires --by class]).err)
  end

  private

  def load_gems(source, *flags, ruby: [])
    record(source, *flags, ruby: [*ruby, *Dir.glob("#{@dir}/gems/*/lib").map { "-I#{_1}" }])
  end

  def files(*names) = report(*names, view: :requires)["rows"].select { File.expand_path(_1["name"], @dir)[@dir] }
end
