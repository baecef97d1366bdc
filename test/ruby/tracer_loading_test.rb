# frozen_string_literal: true

require_relative "tracer_helper"

class TracerLoadingTest < TracerTest
  WHOSE = "puts GC::Tracer.respond_to?(:start_objspace_recording) ? 'ours' : 'real'"

  def test_each_file_loads_alone_and_without_warnings
    results = { "gc_tracer/version" => "GC::Tracer::VERSION", "rack/gc_tracer" => "Rack::GCTracerMiddleware",
                "gc_tracer" => "GC::Tracer", "slotlight" => "defined?(GC::Tracer).inspect" }.map do |file, value|
      succeed(RUBY, "-w", "-I#{LIB}", "-r#{file}", "-e", "print #{value}").then { |result| result.out + result.err }
    end

    assert_equal %w[1.5.1 Rack::GCTracerMiddleware GC::Tracer nil], results
  end

  def test_slotlight_run_does_not_hide_the_real_gem
    FileUtils.cp_r(LIB, path("spaced lib"))

    [LIB, path("spaced lib")].each do |library|
      result = succeed(*run_command, RUBY, tracing("class Item; end; Item.new\n#{WHOSE}"),
                       env: with_gems("SLOTLIGHT_RUBY_LIBRARY" => library))

      assert_equal ["real\n", 1], [result.out, objects_of("Item")]
    end
  end

  def test_the_real_gem_wins_wherever_it_is_on_the_load_path
    result = succeed(RUBY, "-e", "gem 'gc_tracer'; $:.unshift ARGV[0]; require 'rack/gc_tracer'; #{WHOSE}", LIB,
                     env: with_gems)

    assert_equal ["real\n", ""], [result.out, result.err]
  end

  def test_without_the_extension_blocks_run_and_one_line_says_why
    FileUtils.cp_r(LIB, path("lib"))
    FileUtils.rm_r(path("lib/slotlight/native"))
    result = succeed(RUBY, "-w", "-Ilib", tracing(<<~RUBY))
      p(GC::Tracer.start_logging("log", custom_fields: [:jobs]) do
        GC::Tracer.custom_field_increment(:jobs).custom_event_logging("event").flush_logging.custom_field_get(0)
      end)
      GC::Tracer.start_objspace_recording("film") { p 2 }
    RUBY

    assert_equal "1\n2\n", result.out
    assert_one_line(/GC::Tracer writes nothing: its extension is not built/, result.err)
  end
end
