# frozen_string_literal: true

require_relative "../ruby/test_helper"

class RSpecTest < SlotlightTest
  def test_the_matcher_counts_exactly_and_a_failure_lists_the_sites
    examples = run_examples(<<~RUBY)
      it { expect { 3.times { Item.new } }.to allocate_at_most(objects: 3) }
      it { expect { 3.times { Item.new } }.to allocate_at_most(objects: 2, bytes: 10_000) }
      it { expect { $kept = Item.new; Item.new }.to allocate_at_most(live_objects: 0, of: Item) }
      it { expect { Item.new }.not_to allocate_at_most(objects: 0) }
      it { runs = 0; expect { runs += 1 }.to change { runs }.by(1).and allocate_at_most(objects: 0) }
    RUBY

    assert_equal(%w[passed failed failed passed passed], examples.map { |example| example["status"] })
    assert_equal "is expected to allocate at most 3 objects", examples[0]["description"]
    assert_match(/\AExpected at most 2 objects, but got 3:\n +3  a_spec.rb:5  Item\z/, message_of(examples[1]))
    assert_match(/ 0 live objects of Item, but got 1:\n +1  a_spec.rb:6  Item\z/, message_of(examples[2]))
  end

  def test_a_value_in_place_of_a_block_never_passes
    examples = run_examples(<<~RUBY)
      it { expect(Item.new).to allocate_at_most(objects: 3) }
      it { expect(Item.new).not_to allocate_at_most(objects: 3) }
    RUBY

    examples.each { |example| assert_match(/as a block/, message_of(example)) }
  end

  private

  def message_of(example) = example.dig("exception", "message")

  def run_examples(examples)
    write("a_spec.rb", "require 'slotlight/rspec'\nclass Item; end\nRSpec.describe Item do\n#{examples}end\n")
    execute(RUBY, "-I#{LIB}", "-rrspec/autorun", "a_spec.rb", "--format", "json", "--out", "out.json")
    JSON.parse(File.read(path("out.json")))["examples"]
  end
end
