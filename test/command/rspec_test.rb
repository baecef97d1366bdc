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

  def test_each_example_is_a_label_and_its_backtrace_is_as_it_was
    write("a_spec.rb", <<~RUBY)
      class Item; end
      RSpec.describe "Cart" do
        before { Item.new }
        it("adds, twice") { 2.times { Item.new } }
        it { raise "planned" }
      end
    RUBY
    result = execute(*run_command, "rspec", "a_spec.rb")

    assert_equal({ "test=a_spec.rb:4 Cart adds twice" => 3, "test=a_spec.rb:5 Cart" => 1 },
                 tally(class: "Item", by: :label))
    assert_match(/2 examples, 1 failure/, result.out)
    refute_includes result.out, "slotlight"
  end

  def test_a_value_in_place_of_a_block_never_passes
    examples = run_examples(<<~RUBY)
      it { expect(Item.new).to allocate_at_most(objects: 3) }
      it { expect(Item.new).not_to allocate_at_most(objects: 3) }
    RUBY

    examples.each { |example| assert_match(/as a block/, message_of(example)) }
  end

  def test_joined_to_any_matcher_in_any_order_it_counts_only_the_block
    others = { "raise_error(KeyError)" => "raise error", "throw_symbol(:out)" => "throw :out",
               "change { runs.to_s }" => "runs += 1", "output('').to_stdout" => "nil",
               "yield_control" => "probe.to_proc.call", "allocate_at_most(live_objects: 0, of: Item)" => "nil" }
    lines = others.flat_map do |other, code|
      of = ", of: Item" if code.match?(/raise|throw|probe/)
      [3, 2].flat_map do |most|
        own = "allocate_at_most(objects: #{most}#{of})"
        ["#{own}.and(#{other})", "#{other}.and(#{own})"].map do |both|
          "it { runs = 0; error = KeyError.new; expect { |probe| 3.times { Item.new }; #{code} }.to(#{both}) }\n"
        end
      end
    end
    examples = run_examples(lines.join)

    assert_equal(%w[passed passed failed failed] * others.size, examples.map { _1["status"] })
    examples.filter_map { message_of(_1) }.each { assert_match(/\AExpected at most 2 objects.*, but got 3:/, _1) }
  end

  def test_long_chains_alternatives_and_negations_run_the_block_once
    examples = run_examples(<<~RUBY)
      RSpec::Matchers.define_negated_matcher :allocate_over, :allocate_at_most
      def most(objects) = allocate_at_most(objects:)
      def work = proc { @runs += 1; 2.times { Item.new }; throw :out } # The throw is an object too.
      before { @runs = 0 }
      after { expect(@runs).to eq 1 }
      it { expect(&work).to most(3).and(change { @runs.to_s }).and(throw_symbol(:out)).and(most(4)) }
      it { expect(&work).to throw_symbol(:out).and(most(2).or(most(3))).and(allocate_over(objects: 2)) }
      it { expect(&work).to most(2).or(throw_symbol(:out)) }
      it { expect(&work).to throw_symbol(:out).and(most(1).or(most(2))) }
      it { expect(&work).to most(3).and(throw_symbol(:other)) }
    RUBY

    assert_equal(%w[passed passed passed failed failed], examples.map { _1["status"] })
    assert_match(/at most 1 object, but got 3.*\.\.\.or:.*at most 2 objects, but got 3/m, message_of(examples[3]))
  end

  private

  def message_of(example) = example.dig("exception", "message")

  def run_examples(examples)
    write("a_spec.rb", "require 'slotlight/rspec'\nclass Item; end\nRSpec.describe Item do\n#{examples}end\n")
    execute(RUBY, "-I#{LIB}", "-rrspec/autorun", "a_spec.rb", "--format", "json", "--out", "out.json")
    JSON.parse(File.read(path("out.json")))["examples"]
  end
end
