# frozen_string_literal: true

require_relative "../manual/typed_page"
require_relative "rails_helper"

# Types docs/tutorial.md into one shell.
class TutorialTest < RailsTest
  PAGE = TypedPage.new(File.join(ROOT, "docs/tutorial.md"))

  def test_the_steps_find_the_leak_and_the_fix_ends_it
    PAGE.steps.zip(follow) do |step, output|
      assert_match TypedPage.pattern(step.text), output, step.commands if step.text
    end

    assert_equal([true, false], %w[before after].map { grows?(_1) })
  end

  private

  # With the gems locked beforehand, the tutorial finds none to install.
  def follow
    @shop.bundle
    pid = launch("bash", "-euo", "pipefail", write("tutorial.sh", PAGE.script(path("step-"))), env: @shop.env)
    PAGE.steps.each_index { |i| wait_until { File.exist?(path("step-#{i}")) || !running?(pid) } }
    status = finish(pid)
    outputs = Dir.glob(path("step-*")).map { File.read(_1, encoding: "UTF-8") }

    assert_predicate status, :success?, outputs.last
    outputs
  end

  def running?(pid) = !File.read("/proc/#{pid}/stat").match?(/\) Z /)

  def grows?(run)
    files = Dir.glob(@shop.file("tmp/#{run}/*.slot"))

    assert_includes tally(*files, by: :label), "endpoint=products#show"
    objects_of("PriceList::Tier", *files, view: :growth).positive?
  end
end
