# frozen_string_literal: true

require_relative "test_helper"

# What classes, methods, sites and threads are called, with either stack capture.
class NamesTest < SlotlightTest
  METHODS = <<~RUBY
    class Item; end
    module Audit
      def self.record = [1].each { Item.new }
      def shared = Item.new
      module_function :shared
      public :shared
    end
    class Host; include Audit; end
    def work = Item.new
    twins = [First = Class.new, Second = Class.new].each { |klass| klass.class_eval { def twin = Item.new } }
    object = Object.new
    def object.own = Item.new
    10.times do
      [Audit, Host.new].each(&:shared)
      twins.each { |klass| klass.new.twin }
      [Audit.record, work, object.own, Item.new]
    end
  RUBY

  %w[fast public checked].each do |stacks|
    define_method(:"test_methods_are_fully_qualified_with_#{stacks}_stacks") do
      record(METHODS, "--stacks", stacks)
      names = ["Audit.shared", "Audit#shared", "First#twin", "Second#twin", "Audit.record", "Object#work",
               "#<Object>.own", "<main>"]

      assert_equal(names.to_h { |name| [name, 10] }, tally(by: :method, class: "Item"))
      assert_equal stacks, report.dig("processes", 0, "stacks")
    end

    define_method(:"test_evaluated_code_has_its_own_file_with_#{stacks}_stacks") do
      record(%(class Item; end\ndef render = eval("\\nItem.new", nil, "page.erb", 6)\n3.times { render }), "--stacks",
             stacks)

      assert_equal({ "page.erb:7" => 3 }, tally(class: "Item"))
    end
  end

  def test_lines_are_right_under_the_jit
    JITS.product(%w[fast public]).each do |jit, stacks|
      result = record(<<~RUBY, "--stacks", stacks, ruby: jit)
        def work(i)
          first = [i]
          second = [i, first]
          $kept.push(first, second)
        end
        $kept = []
        5000.times { |i| work(i) }
      RUBY

      assert_empty result.err
      assert_equal({ "main.rb:2" => 5000, "main.rb:3" => 5000 }, tally(class: "Array", match: ":[1-5]$"))
    end
  end

  def test_a_stack_is_its_methods_from_the_root_down
    record("def inner = [self]\ndef outer = inner\nouter")

    assert_equal({ "<main>;Object#outer;Object#inner" => 1 }, tally(by: :stack, class: "Array", match: "inner"))
  end

  def test_a_deep_stack_is_whole
    record("def down(depth) = depth == 1 ? [depth] : down(depth - 1)\ndown(5000)")

    assert_equal ["<main>#{";Object#down" * 5000}"], tally(by: :stack, class: "Array", match: "down").keys
  end

  def test_a_method_defined_from_a_block_has_its_name
    record("class Item; define_method(:copy) { Item.new }; end\nItem.allocate.copy")

    assert_equal 1, tally(by: :method, class: "Item")["Item#copy"]
  end

  def test_a_class_that_is_named_late_has_that_name
    record(<<~RUBY)
      klass = Class.new { def make = Rational(1, 3) }
      klass.new.make
      Late = klass
      4.times { klass.new.make }
      3.times { Class.new(Late).new }
    RUBY

    assert_equal({ "Late" => 5, "(anonymous Late)" => 3 }, tally(by: :class, match: "Late"))
    assert_equal({ "Late#make" => 4, "(anonymous Object)#make" => 1 }, tally(by: :method, class: "Rational"))
  end

  def test_results_that_ruby_builds_hidden_have_their_class_and_its_own_scratch_does_not
    record("rows = [[3], [1], [2]]\n100.times { rows.flatten }\n100.times { rows.sort_by(&:first) }")

    assert_equal({ "main.rb:2" => 100, "main.rb:3" => 100 }, tally(class: "Array", match: ":[23]$"))
    assert_operator objects_of("(VM array)"), :>=, 200
  end

  def test_no_name_holds_an_address
    record("3.times { Module.new.const_set(:Inner, Class.new { def make = dup }).new.make }")

    assert_equal({ "#<Module>::Inner" => 6 }, tally(by: :class, match: "Inner"))
    assert_empty tally(by: :stack, match: "0x")
  end

  def test_threads_have_their_last_name
    record(<<~RUBY)
      class Item; end
      class Thread; def name = abort("an overridden method was called"); end
      Thread.new { 2.times { Item.new } }.join
      Thread.new { 3.times { Item.new }; Thread.current.name = "late" }.join
      Item.new
    RUBY

    assert_equal({ "late" => 3, "thread 2" => 2, "main" => 1 }, tally(by: :thread, class: "Item"))
  end

  def test_the_main_threads_name_is_left_alone
    assert_equal "nil\n\"ruby\\n\"\n", record('p Thread.main.name, File.read("/proc/self/comm").sub(/[\d.]+/, "")').out
  end

  def test_odd_names_stay_text
    succeed(*run_command, RUBY, "#{PROGRAMS}/cases/odd_names.rb")
    names = ["größe_計測", "café", "表示", "raw\\xFF\\xFE", "dq\"bs\\sq'", "semi;colon 42", "two\nlines\t\e",
             "</script><b>&amp;"]

    assert_equal names.sort, tally(by: :thread, class: "OddNameItem").keys.sort
    assert_equal names.map { |name| "#<Object>.#{name}" }.sort, tally(by: :method, class: "OddNameItem").keys.sort
    assert_includes tally(by: :class), "K表示"
    assert_includes tally(class: "OddNameItem"), "/no/such/dir/表示.rb:-7"
    assert_equal 1, tally(by: :stack, class: "OddNameItem", match: "semi\\\\x3Bcolon").size
    %w[site method file gem thread stack class].each do |key|
      text = slotlight("report", "out.slot", "--view=live", "--by=#{key}", "--top=0").out

      assert_predicate text, :valid_encoding?
      assert_equal report(view: :live, by: key)["rows"].size + 4, text.lines.size
      refute_match(/[\e\t]/, text)
    end
  end

  def test_sites_are_told_apart_as_app_gem_or_stdlib
    write("vendor/gems/net-thing-1.2.0-x86_64-linux/lib/thing.rb", "def installed = Item.new")
    write("vendor/bundler/gems/forked-0123456789ab/lib/forked.rb", "def checked_out = Item.new")
    write("gems/in-house/lib/own.rb", "def own = Item.new")
    record(<<~RUBY)
      require "delegate"
      class Item; end
      Dir["./**/lib/*.rb"].each { |file| require file }
      4.times { installed }
      3.times { checked_out }
      2.times { own }
      SimpleDelegator.new(Item).new
    RUBY

    assert_equal({ "net-thing" => 4, "forked" => 3, "(app)" => 2, "delegate (stdlib)" => 1 },
                 tally(by: :gem, class: "Item"))
    assert_equal %w[gem gem app stdlib], tally(class: "Item", of: "code").values
    assert_equal({ "main.rb:4" => 4, "main.rb:5" => 3, path("gems/in-house/lib/own.rb:1") => 2, "main.rb:7" => 1 },
                 tally(class: "Item", app: true))
  end

  def test_stacks_past_the_cap_go_to_an_overflow_row
    record("class Item; end\ndef down(depth) = depth.zero? ? Item.new : down(depth - 1)\n1000.times { |i| down(i) }",
           "--max-stacks=500")

    assert_equal 1000, objects_of("Item")
    assert_operator tally(class: "Item")["(overflow)"], :>, 500
    assert_warns(/cap of 500 stacks/)
  end

  def test_a_temporary_name_gives_way_to_the_real_one
    skip "temporary names came with Ruby 3.3" if VERSION < 3.3
    record("k = Class.new { def make = [1] }.set_temporary_name('tmp')\nk.new.make\nReal = k\n5.times { k.new.make }")

    assert_equal({ "Real#make" => 5, "tmp#make" => 1 }, tally(by: :method, class: "Array", match: "make"))
  end

  def test_a_refinement_is_named_as_ruby_names_it
    source = <<~RUBY
      class Item; end
      module Shout
        puts refine(String) { def loud = Item.new }
        puts refine(Item.singleton_class) { def loud = 2.times.map { new } }
        puts refine(Comparable) { def louder = 3.times { Item.new } }
      end
      using Shout
      "".loud; Item.loud; 1.louder
    RUBY
    %w[fast public].each do |stacks|
      names = record(source, "--stacks=#{stacks}").out.lines(chomp: true).zip(%w[loud loud louder]).map { _1.join("#") }

      assert_equal names.zip([1, 2, 3]).to_h, tally(by: :method, class: "Item", app: true)
    end
  end

  def test_long_names_are_cut_between_characters_in_any_encoding
    record(<<~RUBY)
      class Item; end
      %w[UTF-8 Shift_JIS EUC-JP GB18030 Big5 EUC-KR].product([1, 2, 3]) do |encoding, shift|
        name = (("X" * shift) + ("語" * 3000)).encode(encoding)
        Thread.new { Thread.current.name = name; Object.const_set(name, Class.new).new; Item.new }.join
      end
    RUBY
    names = %i[class thread].flat_map { tally(by: _1).keys.grep(/\AX/) }

    assert_operator names.size, :>=, 6
    assert_empty(names.grep_v(/\AX+語{1000,}(\.\.\.)?\z/).map { _1[-20..] })
  end

  def test_a_snapshot_cuts_strings_between_characters_in_any_encoding
    encodings = %w[UTF-8 Shift_JIS EUC-JP UTF-16LE UTF-16BE GB18030]
    lines = encodings.map do |encoding|
      letter = encoding.match?(/UTF|GB/) ? "😀" : "語"
      "$kept_#{encodings.index(encoding)} = ('x' + '#{letter}' * 100).encode('#{encoding}')\n"
    end
    record(lines.join, "--snapshot", "--snapshot-strings")
    starts = succeed(COMMAND, "heap", "out.slot", "--why", "String", "--json", "--top", "0").out.scan(/x[😀語][^"]*/)

    assert_operator starts.size, :>=, encodings.size
    assert_empty starts.grep_v(/\Ax[😀語]+\z/)
  end

  def test_a_message_quotes_whole_characters
    assert_predicate slotlight("run", "--alloc", "x#{"語" * 900}", "--", "true").err, :valid_encoding?
    assert_predicate slotlight("report", "xx#{"語" * 900}").err, :valid_encoding?
  end
end
