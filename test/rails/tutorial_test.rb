# frozen_string_literal: true

require_relative "rails_helper"

# Types docs/tutorial.md into one shell. Each `sh` block is a step, and the `text` block after it is
# what it prints, but for its figures.
class TutorialTest < RailsTest
  BLOCKS = File.read(File.join(ROOT, "docs/tutorial.md"), encoding: "UTF-8").scan(/^```(\w+)\n(.*?)^```$/m)

  def test_the_steps_find_the_leak_and_the_fix_ends_it
    steps = BLOCKS.slice_before { |kind, _| kind == "sh" }.map(&:to_h)
    outputs = follow(steps.map { _1["sh"] })

    steps.zip(outputs) { |step, output| assert_match pattern(step["text"]), output, step["sh"] if step["text"] }

    assert_equal([true, false], %w[before after].map { grows?(_1) })
  end

  private

  # With the gems locked beforehand, the tutorial finds none to install.
  def follow(commands)
    @shop.bundle
    script = commands.map.with_index { |text, i| "{\n#{text}} > #{path("step-#{i}")}\n" }.join
    pid = launch("bash", "-euo", "pipefail", write("tutorial.sh", script), env: @shop.env, err: path("errors"))
    commands.each_index { |i| wait_until { File.exist?(path("step-#{i}")) || !running?(pid) } }

    assert_predicate finish(pid), :success?, File.read(path("errors"))
    commands.each_index.map { File.read(path("step-#{_1}"), encoding: "UTF-8") }
  end

  def running?(pid) = !File.read("/proc/#{pid}/stat").match?(/\) Z /)

  def grows?(run)
    files = Dir.glob(@shop.file("tmp/#{run}/*.slot"))

    assert_includes tally(*files, by: :label), "endpoint=products#show"
    objects_of("PriceList::Tier", *files, view: :growth).positive?
  end

  # The same words in order, with no whole line between any two: where a line breaks depends on its figures.
  # A site keeps its number.
  def pattern(text)
    words = text.gsub(%r{ and \d+ more lines|(?<=[ (])(\+-)?\d[\d,.]*(%| [kMG]?B(/\w+)?)?}, " ").split
    Regexp.new(words.map { "(?>.*?\n?.*?#{Regexp.escape(_1)})" }.join)
  end
end
