# frozen_string_literal: true

require_relative "test_helper"

class LabelsTest < SlotlightTest
  def test_labels_nest_merge_and_come_off_however_the_block_ends
    result = record(<<~RUBY)
      class Item; end
      def make(count) = count.times { Item.new }
      make(1)
      value = Slotlight.label(endpoint: "users#show") do
        make(10)
        Slotlight.label(plan: :free, account: 7) { make(100); p Slotlight.labels.to_a }
        Slotlight.label(endpoint: "a, b=c") { make(1000); raise "out" } rescue make(10)
        catch(:out) { Slotlight.label(endpoint: nil) { make(1); throw :out } }
        :done
      end
      make(1)
      p value, Thread.current.keys
    RUBY

    assert_equal({ "(no label)" => 3, "endpoint=users#show" => 20, 'endpoint=a\x2C b=c' => 1000,
                   "account=7, endpoint=users#show, plan=free" => 100 }, tally(class: "Item", by: :label))
    assert_equal [[[:account, "7"], [:endpoint, "users#show"], [:plan, "free"]].inspect, ":done", "[]"],
                 result.out.lines(chomp: true)
    assert_equal [1123], tally(class: "Item", by: :method).values
  end

  def test_threads_and_fibers_that_take_turns_keep_their_own
    JITS.product(%w[fast public]).each do |jit, stacks|
      record(<<~RUBY, "--stacks=#{stacks}", ruby: jit)
        class Item; end
        def work(name, count) = Slotlight.label(job: name) { 50.times { count.times { Item.new }; yield } }
        Slotlight.label(job: "parent") do
          threads = { a: 1, b: 2 }.map { |name, count| Thread.new { work(name, count) { Thread.pass } } }
          fibers = { c: 3, d: 4 }.map { |name, count| Fiber.new { work(name, count) { Fiber.yield } } }
          51.times { fibers.each(&:resume); Item.new }
          labels = Slotlight.labels
          [*threads, Thread.new { Item.new; Slotlight.label(**labels) { Item.new } }].each(&:join)
        end
      RUBY

      assert_equal({ "job=a" => 50, "job=b" => 100, "job=c" => 150, "job=d" => 200, "job=parent" => 52,
                     "(no label)" => 1 }, tally(class: "Item", by: :label))
    end
  end

  def test_live_objects_collections_and_time_have_labels
    record(<<~RUBY, "--alloc=exact", "--time=wall")
      class Item; end
      def nap(seconds) = sleep(seconds)
      other = Thread.new { Slotlight.label(job: "long") { nap(0.9) } }
      Slotlight.label(job: "short") { nap(0.3) }
      Slotlight.label(job: "keeper") { $kept = Array.new(40) { Item.new }; 3.times { GC.start } }
      other.join
    RUBY
    rows = report(view: :time, by: :label)["rows"].to_h { [_1["name"], _1] }

    assert_equal({ "job=keeper" => 40 }, tally(view: :live, class: "Item", by: :label))
    assert_equal 3, tally(view: :gc, by: :label, of: "collections")["job=keeper"]
    assert_operator rows.dig("job=short", "self_ns"), :>, 2.5e8
    assert_operator rows.dig("job=long", "self_ns"), :>, rows.dig("job=short", "self_ns")
    assert_equal(rows.values.map { _1["self_ns"] }, rows.values.map { _1["total_ns"] })
  end

  def test_a_label_that_was_put_on_before_a_start_or_a_fork_counts
    run_with_api(<<~RUBY)
      class Item; end
      Slotlight.label(job: "größe".encode("ISO-8859-1")) do
        Slotlight.record(output: "first.slot") { Item.new }
        Slotlight.record(output: "out.slot") { Item.new; Process.wait(fork { Item.new; Item.new }) }
      end
    RUBY

    assert_equal({ "job=größe" => 4 }, tally(*recordings, class: "Item", by: :label))
  end

  def test_past_the_limit_labels_share_a_row_with_a_warning
    record("class Item; end; 1500.times { |user| Slotlight.label(user:) { Item.new } }")
    rows = tally(class: "Item", by: :label)

    assert_equal [1001, 500], [rows.size, rows["(other labels)"]]
    assert_warns(/over 1000 labels/)
  end

  def test_misuse_is_an_error_that_says_how
    result = run_with_api(<<~RUBY)
      [-> { Slotlight.label(a: 1) }, -> { Slotlight.label("x") {} }, -> { Slotlight.label("a b": 1) {} }].each do |call|
        call.()
      rescue ArgumentError => e
        puts e.message
      end
    RUBY

    assert_match(/\A(call it as Slotlight.label.*\n){2}a label's key is .* not :"a b"\n\z/, result.out)
  end

  def test_a_long_value_is_cut_between_characters
    values = ["é", "語", "😀", "語,"].product([0, 1, 2, 3]).map { |letter, shift| ("x" * shift) + (letter * 200) }
    result = record(<<~RUBY)
      class Item; end
      #{values.map(&:dump).join(", ").then { "[#{_1}]" }}.product(%w[UTF-8 UTF-16LE GB18030]) do |value, encoding|
        Slotlight.label(v: value.encode(encoding)) { Item.new; print Slotlight.labels[:v].valid_encoding? ? "" : "torn" }
      end
    RUBY
    rows = tally(class: "Item", by: :label)

    assert_equal ["", [3] * values.size], [result.out, rows.values]
    rows.each_key do |name|
      assert_includes 190..200, name.bytesize
      refute_empty(values.select { "v=#{_1}".start_with?(name.gsub("\\x2C", ",")) })
    end
  end
end
