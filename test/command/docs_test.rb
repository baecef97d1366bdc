# frozen_string_literal: true

require_relative "../ruby/test_helper"

class DocsTest < SlotlightTest
  PAGES = Dir.glob("#{ROOT}/{*,docs/*}.md").to_h { [_1, File.read(_1, encoding: "UTF-8")] }

  def test_every_link_has_its_file_and_heading
    links = PAGES.flat_map { |page, text| text.scan(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/).map { [page, *_1] } }
    broken = links.reject do |page, file, anchor|
      target = file.empty? ? page : File.expand_path(file, File.dirname(page))
      anchor ? anchors(target).include?(anchor) : File.exist?(target)
    end

    assert_operator links.size, :>, 50
    assert_empty broken
  end

  def test_every_option_in_an_example_is_in_its_commands_help
    examples = PAGES.values.join.gsub("\\\n", "").scan(/^(?:\$ )?slotlight ([a-z-]+) (.*?)(?: -- | [#&|]|$)/)
    unknown = examples.group_by(&:first).flat_map do |command, uses|
      known = succeed(COMMAND, command, "--help").out.scan(/--[a-z-]+/)
      (uses.join(" ").scan(/--[a-z-]+/) - known).map { "#{command} #{_1}" }
    end

    assert_operator examples.size, :>, 40
    assert_empty unknown
  end

  private

  def anchors(page) = PAGES.fetch(page).scan(/^#+ (.*)/).map { _1.first.downcase.delete("^a-z0-9 _-").tr(" ", "-") }
end
