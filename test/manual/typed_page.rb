# frozen_string_literal: true

# A page of the docs as a reader types it. Each `sh` block is a step, and the `text` block after it is what that
# prints, but for its figures. A `shell` block needs what the tests don't have, such as another machine.
class TypedPage
  Step = Struct.new(:commands, :text)
  FIGURE = %r{(?<![^\s(])(?!^\d\. )(\+-?|>)?\d[\d,.]*(%| ([kMG]?B(/\w+)?|[mu]?s)\b)?}

  # The same words in order, with no whole line between any two: where a line breaks depends on its figures.
  # A site keeps its number, and a finding its rank.
  def self.pattern(text)
    words = text.gsub(/ and \d+ more lines?|#{FIGURE}/o, " ").split
    Regexp.new(words.map { "(?>.*?\n?.*?#{Regexp.escape(_1)})" }.join)
  end

  attr_reader :steps

  def initialize(file)
    blocks = File.read(file, encoding: "UTF-8").scan(/^```(\w*)\n(.*?)^```$/m).select { %w[sh text].include?(_1.first) }
    @steps = blocks.slice_before { |kind, _| kind == "sh" }.map { Step.new(*_1.to_h.values_at("sh", "text")) }
  end

  # One script for all steps, which writes what each prints to `prefix` and its number.
  def script(prefix) = steps.map.with_index { |step, i| "{\n#{step.commands}} > #{prefix}#{i} 2>&1\n" }.join
end
