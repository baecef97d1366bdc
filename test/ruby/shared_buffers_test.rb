# frozen_string_literal: true

require_relative "heap_helper"

# To share a string's or an array's buffer, Ruby moves it to a new object. Its bytes stay with the code that made it.
class SharedBuffersTest < SlotlightTest
  include HeapHelper

  MB = 1_000_000
  SLACK = 20_000
  TEXT_READERS = {
    match: "it =~ /x/", when: "(case it when /x/ then 1 end)", lines: "it.lines", dup: "it.dup", clone: "it.clone",
    new: "String.new(it)", key: "{ it => 1 }", store: "{}[it] = 1", intern: "-it", tail: "it.byteslice(1..)",
    replace: "OLDER_TEXT.replace(it)", write: "File.write(File::NULL, it)",
    grep: "[it].grep(/x/)", tally: "[it].tally", each: "[it].map(&:dup)", read: "StringIO.new(it).tap(&:getc).gets"
  }.freeze
  LIST_READERS = {
    first: "it.first(500)", drop: "it.drop(1)", range: "it[1..]", copy: "it.dup", array: "Array.new(it)",
    shift: "it.shift", take: "it.shift(500)", unshift: "(5000.times { it.pop }; it.unshift(1))",
    swap: "OLDER_LIST.replace(it)"
  }.freeze
  READERS = TEXT_READERS.merge(LIST_READERS).freeze

  # Each reader has a maker of its own, and a text of its own so that none is interned as another.
  METHODS = <<~RUBY.freeze
    require "stringio"
    OLDER_TEXT = +"an older string that is too long to lie in a slot" * 20
    OLDER_LIST = Array.new(100, 0)
    NAMES = #{READERS.keys}
    #{TEXT_READERS.keys.map.with_index { |name, i| "def make_#{name} = 'x' * #{MB + i}" }.join("\n")}
    #{LIST_READERS.keys.map { |name| "def make_#{name} = Array.new(#{MB / 8}, 0)" }.join("\n")}
    #{READERS.map { |name, code| "def read_#{name}(it) = #{code}" }.join("\n")}
    def make_all = NAMES.map { send("make_\#{_1}") }
    def read_all(owners) = NAMES.zip(owners).map { |name, owner| send("read_\#{name}", owner) }
  RUBY

  AGES = { new: "", sized: "GC.start", old: "5.times { GC.start }" }.freeze

  AGES.each do |age, wait|
    define_method(:"test_no_reader_is_charged_for_the_buffer_of_an_owner_that_is_#{age}") do
      JITS.each do |ruby|
        record("#{METHODS}$owners = make_all\n#{wait}\n$read = read_all($owners)\nGC.compact", ruby:)

        %i[allocations live peak].each { assert_equal each_maker(1), megabytes(view: _1), _1 }

        assert_equal({ "String" => TEXT_READERS.size, "Array" => LIST_READERS.size },
                     megabytes(view: :live, by: :class))
      end
    end
  end

  def test_the_sharer_of_a_frozen_string_and_that_string_keep_their_sizes
    record(<<~RUBY)
      def text = ("x" * #{MB}).freeze
      $kept = [text[1..], text.dup, (+"").replace(text)]
    RUBY

    assert_equal({ "Object#text" => 3 }, megabytes(view: :live))
  end

  AGES.each do |age, wait|
    define_method(:"test_the_copy_that_a_changed_owner_gets_is_an_allocation_when_it_is_#{age}") do
      record(<<~RUBY)
        def text = "x" * #{MB}
        def list = Array.new(#{MB / 8}, 0)
        def change_text(text) = text.dup.tap { text.setbyte(0, 1) }
        def change_list(list) = (page = list.first(500); list[0] = 1; page)
        def match(text) = (text =~ /x/; text.setbyte(0, 1); nil)
        $owners = [text, list, text]
        #{wait}
        Thread.new { $read = [change_text($owners[0]), change_list($owners[1]), match($owners[2])] }.join
      RUBY

      assert_equal({ "Object#text" => 4, "Object#list" => 2 }, megabytes(view: :allocations))
      assert_equal({ "Object#text" => 3, "Object#list" => 2 }, megabytes(view: :live))
    end

    define_method(:"test_a_killed_process_keeps_the_bytes_with_an_owner_that_is_#{age}") do
      launcher, pid = record_in_background(<<~RUBY)
        #{METHODS}$owners = make_all
        #{wait}
        $read = read_all($owners)
        puts Process.pid
        sleep
      RUBY
      Process.kill(:KILL, pid.to_i)
      finish(launcher)

      assert_equal each_maker(1), megabytes(view: :allocations)
    end
  end

  def test_a_buffer_outlives_its_owner_and_dies_with_its_last_sharer
    record(<<~RUBY, "--snapshot")
      def kept = "x" * #{MB}
      def lost = "x" * #{MB}
      def list = Array.new(#{MB / 8}, 0)
      def tail(owner) = owner[1..]
      Thread.new { $kept, $lost = [tail(kept), tail(list)], tail(lost) }.join
      5.times { GC.start }
      $lost = nil
    RUBY
    sites = heap(why: "String", by: :method, top: 0)["rows"].select { _1["bytes"] >= MB }

    assert_equal({ "Object#kept" => 1, "Object#lost" => 1, "Object#list" => 1 }, megabytes(view: :allocations))
    assert_equal({ "Object#kept" => 1, "Object#list" => 1 }, megabytes(view: :live))
    assert_equal 0, tally(view: :live, by: :method, class: "Array")["Object#list"]
    assert_includes sites.flat_map { _1["sites"] }.map { _1["name"] }, "Object#kept"
  end

  def test_a_buffer_that_its_owner_takes_back_is_counted_once
    record(<<~RUBY)
      def text = "x" * #{MB}
      def list = Array.new(#{MB / 8}, 0)
      $text, $list = text, list
      10.times do
        IO.pipe { |from, to| Thread.new { from.read(1) && GC.start; #{MB / 1000}.times { from.readpartial(1) }; from.close }; to.write($text) rescue nil }
        $list.shift
        GC.start
        $list[0] = 1
      end
    RUBY

    assert_equal 1, megabytes(view: :allocations)["Object#list"]
    assert_equal({ "Object#text" => 1, "Object#list" => 1 }, megabytes(view: :live))
  end

  def test_a_buffer_whose_owner_cannot_be_told_is_still_counted
    record(<<~RUBY)
      require "stringio"
      $io = StringIO.new("x" * #{MB}).tap(&:getc)
      $rest = $io.gets
      $io.string.clear
    RUBY

    assert_equal({ "String" => 1 }, megabytes(view: :live, by: :class))
  end

  def test_a_leak_of_slices_grows_where_the_buffers_are_made
    record(<<~RUBY, "--rotate-size=20kB")
      def page = "x" * 100_000
      def footer(page) = page[-2000..]
      $kept = []
      40.times { 10.times { $kept << footer(page) }; GC.start }
    RUBY

    assert_equal ["Object#page"], megabytes(*recordings, view: :growth).keys
    assert_equal({ "Object#page" => 40 }, megabytes(view: :live))
  end

  def test_nobody_is_charged_for_a_buffer_from_before_the_recording_or_the_fork
    run_with_api(<<~RUBY)
      #{METHODS}$owners = make_all
      Slotlight.record(output: "out.slot") do
        $read = read_all($owners)
        $owners = make_all
        Process.wait(fork { $read = read_all($owners) })
      end
    RUBY

    assert_equal each_maker(1), megabytes("out.slot", view: :allocations)
    assert_empty megabytes(*(recordings - ["out.slot"]).fetch(0), view: :allocations)
  end

  def test_small_buffers_are_exact_to_the_byte
    size = record(<<~RUBY).out.to_i
      require "objspace"
      def text = "x" * 700
      def read(text) = text =~ /x/
      $kept = Array.new(20_000) { text.tap { read(_1) } }
      print ObjectSpace.memsize_of("x" * 700)
    RUBY

    assert_equal 20_000 * size, tally(view: :live, by: :method, class: "String", of: "bytes")["Object#text"]
  end

  # The bounds are more than six standard errors wide.
  def test_a_sample_has_the_buffers_of_the_owners_in_it_and_no_others
    record(<<~RUBY, "--alloc=sampled", "--interval=8")
      def text = "x" * 2000
      def list = Array.new(250, 0)
      def read(owner) = owner.dup
      $kept = Array.new(20_000) { [read(text), read(list)] }
    RUBY
    bytes = tally(view: :live, by: :method, of: "bytes")

    %w[Object#text Object#list].each { assert_in_epsilon 40 * MB, bytes[_1], 0.15 }

    assert_operator bytes["Object#read"], :<, 5 * MB
  end

  def test_light_mode_follows_a_buffer_that_moves_while_its_hook_is_off
    record(<<~RUBY, "--alloc=light", "--interval=2")
      def text = "x" * 2000
      def read(text) = text[1..]
      owners = Array.new(20_000) { text }
      $kept = []
      400.times { $kept.concat(owners.pop(50).map { read(_1) }); GC.start(full_mark: false) }
    RUBY
    bytes = tally(view: :live, by: :method, of: "bytes")

    assert_in_epsilon tally(by: :method, class: "String")["Object#text"] * 1000, bytes["Object#text"], 0.15
    assert_operator bytes.fetch("Object#read", 0), :<, bytes["Object#text"] / 4
  end

  def test_an_assertion_charges_a_block_only_for_the_buffers_that_it_makes
    result = execute(RUBY, "-I#{LIB}", write("main.rb", <<~RUBY), env: { "MT_CPU" => "1" })
      require "minitest/autorun"
      require "slotlight/minitest"
      #{METHODS}
      class Tests < Minitest::Test
        def test_slice = (big = make_tail; assert_allocations(bytes: 1000) { big.byteslice(1..) })
        def test_old = (owners = make_all; assert_allocations(bytes: #{SLACK}) { read_all(owners) })
        def test_new = assert_equal NAMES.size, megabytes(:bytes) { read_all(make_all) }
        def test_collected = assert_equal NAMES.size, megabytes(:bytes) { all = make_all; GC.start; read_all(all); GC.compact }
        def test_class = assert_equal 1, megabytes(:bytes, of: Array) { make_dup.dup; make_first.first(500) }
        def test_changed = assert_equal 2, megabytes(:bytes) { text = make_dup; text.dup; text.setbyte(0, 1) }
        def test_alive = assert_equal 1, megabytes(:live_bytes) { Thread.new { make_dup.dup; @kept = make_tail[1..] }.join }
        def megabytes(name, **options, &block)
          failure = assert_raises(Minitest::Assertion) { assert_allocations(name => 0, **options, &block) }
          refute_match(/^ +[\\d,]{9,} +main.rb:(?!(\#{MAKER_LINES.join("|")}) )/, failure.message)
          (failure.message[/got (.*):/, 1].delete(",").to_f / #{MB}).round
        end
      end
      MAKER_LINES = NAMES.map { method("make_\#{_1}").source_location[1] }
    RUBY

    assert_match(/^7 runs, \d+ assertions, 0 failures, 0 errors/, result.out)
  end

  private

  def each_maker(figure) = READERS.keys.to_h { ["Object#make_#{_1}", figure] }

  # The rows of half a megabyte or more.
  def megabytes(*files, by: :method, **options)
    tally(*files, by:, of: "bytes", top: 0, **options)
      .transform_values { (_1.to_f / MB).round }.reject { |_, figure| figure.zero? }
  end
end
