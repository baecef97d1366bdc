# frozen_string_literal: true

require "tsort"
require_relative "../ruby/test_helper"

# Includes point one way, as docs/architecture.md has it, and each name means one thing.
class LayersTest < SlotlightTest
  BELOW_ALL = %w[slotlight base files config].freeze
  ADAPTERS = { "recorder" => %w[format], "adapters" => [] }.freeze
  COMMAND_LAYERS = %w[format util reader analysis heap_graph diagnosis report heap_report heap_map html export compare
                      push remote top cli].freeze
  ALLOWED = { "slotlight" => [], "base" => [], "files" => %w[base], "config" => %w[slotlight base files],
              **ADAPTERS.transform_values { BELOW_ALL + _1 },
              **COMMAND_LAYERS.to_h { [_1, BELOW_ALL + COMMAND_LAYERS.first(COMMAND_LAYERS.index(_1))] } }.freeze
  SOURCES = Dir.glob("{src/**,include/slotlight}/*.[ch]", base: ROOT).freeze
  HEADERS = SOURCES.grep(/\.h\z/).freeze
  DEFINITION = /^(?:#\s*define (SL_\w+)|(?:\}|typedef .*) (sl_\w+);|typedef [^(\n]*?(sl_\w+)\()/
  # Ruby's regular expressions and libc's have these names in common.
  CLASHES = %w[regex_t re_pattern_buffer re_registers].freeze
  INCLUDE_ONIGMO = [*CLASHES.map { "#define #{_1} ruby_#{_1}\n" }, "#include <ruby/onigmo.h>\n",
                    *CLASHES.map { "#undef #{_1}\n" }].join.freeze

  def test_no_include_points_backwards
    backwards = SOURCES.flat_map do |source|
      layer = source.split("/")[1]
      used = includes_of(source).map { _1.split("/").first }.uniq
      (used - [layer] - ALLOWED.fetch(layer)).map { "#{source} includes #{_1}" }
    end

    assert_operator SOURCES.size, :>, 300
    assert_empty backwards
  end

  def test_no_modules_include_each_other
    uses = SOURCES.group_by { module_of(_1) }.transform_values { |files| files.flat_map { includes_of(_1) } }
    groups = TSort.strongly_connected_components(uses.method(:each_key), ->(name, &use) { uses.fetch(name).each(&use) })

    assert_empty(groups.reject(&:one?))
  end

  # A name with two meanings is an error in any C, and one that is only repeated gets a warning.
  def test_all_headers_compile_together_and_declare_each_name_once
    write("all.c", INCLUDE_ONIGMO + HEADERS.map { "#include \"#{module_of(_1)}.h\"\n" }.join)
    ruby_folders = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-isystem#{_1}" }

    succeed("cc", "-fsyntax-only", "-std=gnu11", "-D_GNU_SOURCE", "-Werror", "-Wredundant-decls", "-I#{ROOT}/include",
            "-I#{ROOT}/src", *ruby_folders, "all.c")
  end

  # The compiler lets either be defined twice alike, and a repeated guard would hide a header from it.
  def test_no_two_headers_define_one_type_or_macro
    names = HEADERS.flat_map { read(_1).scan(DEFINITION).flatten.compact.uniq }

    assert_operator names.size, :>, 2 * HEADERS.size
    assert_empty(names.tally.select { |_, count| count > 1 })
  end

  private

  def read(source) = File.read(File.join(ROOT, source), encoding: "UTF-8")

  # A module is x.c and x.h, and is named as it is included.
  def module_of(source) = source[%r{/(.*)\.[ch]\z}, 1]

  # The public headers name each other with no folder.
  def includes_of(source)
    names = read(source).scan(/^#\s*include "(.*)\.h"/).flatten
    names.map { _1.include?("/") ? _1 : "#{File.dirname(module_of(source))}/#{_1}" }
  end
end
