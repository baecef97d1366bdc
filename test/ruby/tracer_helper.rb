# frozen_string_literal: true

require_relative "test_helper"

# For the tests of GC::Tracer, which compare it with the real gem. bin/test installs that, and Rack.
class TracerTest < SlotlightTest
  CACHE = ENV.fetch("SLOTLIGHT_CACHE") { File.join(ENV.fetch("XDG_CACHE_HOME") { "#{Dir.home}/.cache" }, "slotlight") }
  GEMS = File.join(CACHE, "test-gems", "#{RUBY_VERSION}-#{RUBY_PLATFORM}")
  CONVERTER = File.join(ROOT, "exe/slotlight-objspace-convert")
  PHASES = %w[start end_mark end_sweep].freeze

  private

  def with_gems(env = {})
    flunk "the real gc_tracer gem is missing: run bin/test once" if Dir.glob("gems/gc_tracer-*", base: GEMS).empty?
    { "GEM_PATH" => "#{GEMS}:", **env }
  end

  def tracing(source) = write("main.rb", "require 'gc_tracer'\n#{source}")

  def run_ours(source, env: {}, **options)
    succeed(RUBY, "-w", "-I#{LIB}", tracing(source), env: with_gems(env), **options)
  end

  def run_real(source, env: {}) = succeed(RUBY, tracing(source), env: with_gems(env))

  def parse(text)
    header, *rows = text.lines.map { |line| line.delete_suffix("\t\n").split("\t", -1) }

    assert_empty text.lines.grep_v(/\t\n\z/)
    assert_empty(rows.reject { |row| row.size == header.size })
    rows.map { |row| header.zip(row).to_h }
  end

  def log(name = "log") = parse(File.read(path(name)))

  def column(name, rows = log) = rows.map { |row| row.fetch(name) }
end
