# frozen_string_literal: true

require_relative "../ruby/test_helper"

# Includes point one way, as docs/architecture.md has it.
class LayersTest < SlotlightTest
  BELOW_ALL = %w[slotlight base files config].freeze
  ADAPTERS = { "recorder" => %w[format], "adapters" => [] }.freeze
  COMMAND_LAYERS = %w[format util reader analysis diagnosis heap_graph report heap_report heap_map html export compare
                      push top cli].freeze
  ALLOWED = { "slotlight" => [], "base" => [], "files" => %w[base], "config" => %w[slotlight base files],
              **ADAPTERS.transform_values { BELOW_ALL + _1 },
              **COMMAND_LAYERS.to_h { [_1, BELOW_ALL + COMMAND_LAYERS.first(COMMAND_LAYERS.index(_1))] } }.freeze

  def test_no_include_points_backwards
    sources = Dir.glob("{src/**,include/slotlight}/*.[ch]", base: ROOT)
    backwards = sources.flat_map do |source|
      layer = source.split("/")[1]
      used = File.read(File.join(ROOT, source), encoding: "UTF-8").scan(%r{^#include "(\w+)/}).flatten.uniq
      (used - [layer] - ALLOWED.fetch(layer)).map { "#{source} includes #{_1}" }
    end

    assert_operator sources.size, :>, 300
    assert_empty backwards
  end
end
