# frozen_string_literal: true

require_relative "heap_helper"
require_relative "native_helper"

# The names that paths give to hashes' keys and to extensions' structs.
class HeapNamesTest < SlotlightTest
  include HeapHelper
  include NativeHelper

  ROWS = <<~RUBY
    class Row; end
    def rows(count) = Array.new(count) { Row.new }
  RUBY

  # The keys are put together as it runs, so their texts are nowhere else in a recording.
  USERS_KEYS = <<~'RUBY'
    $held = { "sym#{6 * 7}bol".to_sym => rows(1), "str#{6 * 7}ing" => rows(2), 4242 => rows(3), Object.new => rows(4) }
  RUBY

  def test_a_symbol_of_the_source_is_named_in_every_output
    snapshot("$app = { sessions: rows(50_000), pinned: { first: rows(2) }, count: 1 }")
    sessions = "$app → Hash → [:sessions] → Array"

    assert_equal({ "#{sessions} → Row" => 50_000, "$app → Hash → [:pinned] → Hash → [:first] → Array → Row" => 2 },
                 holdings(why: "Row"))
    assert_equal ["#{sessions} → Row", 50_000], heap(why: "Row")["entry"].values_at("name", "objects")
    assert_equal sessions.split(" → "), heap.dig("holders", 0, "path")
    assert_includes slotlight("heap", "out.slot").out, "#{sessions}\n"
    succeed(COMMAND, "export", "out.slot", "--format", "heapsnapshot", "-o", "out.heapsnapshot")

    assert_includes JSON.parse(File.read(path("out.heapsnapshot")))["strings"], "[:sessions]"
  end

  def test_other_keys_are_stored_only_with_strings
    snapshot(USERS_KEYS)

    assert_equal({ "$held → Hash → Array → Row" => 10 }, holdings(why: "Row"))
    %w[sym42bol str42ing [4242]].each { refute_includes File.binread(path("out.slot")), _1 }
    snapshot(USERS_KEYS, "--snapshot-strings")

    assert_equal({ "$held → Hash → [:sym42bol] → Array → Row" => 1, '$held → Hash → ["str42ing"] → Array → Row' => 2,
                   "$held → Hash → [4242] → Array → Row" => 3, "$held → Hash → Array → Row" => 4 },
                 holdings(why: "Row"))
  end

  def test_a_key_stays_text
    snapshot(<<~'RUBY', "--snapshot-strings")
      $held = { "\e[2J\n</script>" => rows(1), "é" * 100 => rows(2), "caf\xE9".dup.force_encoding("ISO-8859-1") => rows(3),
                "wide".encode("UTF-16LE") => rows(4), "\xFF".b => rows(5) }
    RUBY
    keys = heap(why: "Row")["rows"].to_h { [_1["objects"], _1["path"][2]] }

    assert_equal({ 1 => %(["\e[2J\n</script>"]), 2 => %(["#{"é" * 40}..."]), 3 => '["café"]', 4 => "Array",
                   5 => '["\xFF"]' }, keys)
    refute_match(%r{\e|^</script>}, slotlight("heap", "out.slot", "--why", "Row").out)
  end

  def test_many_keys_do_not_split_a_path
    snapshot(<<~'RUBY', "--snapshot-strings")
      $table = (1..30_000).to_h { ["user#{_1}", Row.new] }
      $small = (1..100).to_h { [_1, Row.new] }
      $each = Array.new(20_000) { { "order#{_1}" => Row.new } }
      $config = (1..50).to_h { [:"part#{_1}", rows(1)] }.merge(cache: rows(700))
    RUBY

    assert_equal({ "$table → Hash → Row" => 30_000, "$small → Hash → Row" => 100,
                   "$each → Array → Hash → Row" => 20_000, "$config → Hash → Array → Row" => 50,
                   "$config → Hash → [:cache] → Array → Row" => 700 }, holdings(why: "Row"))
  end

  def test_a_fold_lists_its_few_keys
    snapshot("$list = 1000.times.inject(nil) { |rest, _| { rest:, row: Row.new } }")

    assert_equal ["$list → Hash → [:rest] → … → Hash → [:row] → Row", 997], first_holding(why: "Row")
  end

  def test_a_leak_under_several_keys_has_one_holder
    { "%i[a b c].sample" => "Hash → Array", ":b" => "Hash → [:b] → Array" }.each do |key, held_by|
      record(<<~RUBY, "--snapshot")
        LOGS = { a: [], b: [], c: [] }
        30.times { 50.times { LOGS[#{key}] << "x" * 10_000 } and GC.start }
      RUBY

      assert_equal "Object → LOGS → #{held_by} → String", report.dig("findings", 0, "held_by")
    end
  end

  def test_heaps_that_name_other_keys_are_still_compared
    run_with_api(<<~RUBY)
      #{ROWS}
      $by_id = { 1 => rows(100), 2 => rows(100) }
      $app = { log: rows(100) }
      Slotlight.snapshot("early.slot", snapshot_strings: true)
      $by_id[3] = rows(7)
      $app[:log].concat(rows(5))
      Slotlight.snapshot("out.slot")
    RUBY

    assert_equal({ "$by_id → Hash → Array → Row" => 7, "$app → Hash → [:log] → Array → Row" => 5 },
                 holdings(why: "Row", since: "early.slot"))
  end

  def test_no_method_of_a_hash_or_a_key_is_called
    snapshot(<<~RUBY, "--snapshot-strings")
      class Table < Hash; def initialize = @spare = rows(1); end
      $held = Table.new.update(a: rows(2), "b" => rows(3))
      [Table, Symbol, String].product(%i[each each_pair keys size inspect name hash]) do |owner, name|
        owner.define_method(name) { |*| abort "called" }
      end
    RUBY

    assert_equal({ "$held → Table → @spare → Array → Row" => 1, "$held → Table → [:a] → Array → Row" => 2,
                   '$held → Table → ["b"] → Array → Row' => 3 }, holdings(why: "Row"))
  end

  def test_a_big_hash_costs_a_snapshot_little_memory
    grown, size = run_with_api(<<~'RUBY').out.split.map(&:to_i)
      require "objspace"
      def own_bytes(field) = File.read("/proc/self/status")[/#{field}:\s*(\d+)/, 1].to_i * 1024
      $table = {}
      1_000_000.times { $table["user#{_1}".freeze] = Object.new }
      GC.start
      File.write("/proc/self/clear_refs", "5")
      before = own_bytes("VmRSS")
      Slotlight.snapshot("out.slot", snapshot_strings: true)
      p own_bytes("VmHWM") - before, ObjectSpace.memsize_of_all
    RUBY

    assert_operator grown, :<, size / 20
    assert_equal ["$table → Hash → Object", 1_000_000], first_holding(why: "Object")
  end

  def test_what_an_extension_holds_is_named_by_its_type
    compile(source: "cabinet.c", to: "cabinet.so")
    snapshot(<<~RUBY)
      require "./cabinet"
      require "objspace"
      Thread.new do
        $cabinet = Cabinet.of(rows(30))
        Cabinet.lock_away(rows(20))
        $queue = Queue.new(rows(10))
        $noted = Cabinet.of(nil).tap { _1.instance_variable_set(:@notes, rows(5)) }
      end.join
      GC.start
      File.open("dump.json", "w") { ObjectSpace.dump_all(output: _1) }
    RUBY
    in_snapshot, in_dump = %w[out.slot dump.json].map { holdings(_1, why: "Row").invert }

    assert_equal({ 30 => "$cabinet → Cabinet → (C type office/cabinet) → Array → Row",
                   20 => "(VM) → (C type office/vault) → Array → Row", 10 => "$queue → Thread::Queue → Row",
                   5 => "$noted → Cabinet → @notes → Array → Row" }, in_snapshot)
    # A dump does not tell an instance variable from the struct's own references.
    assert_equal({ 35 => "(globals) → Cabinet → (C type office/cabinet) → Array → Row", 20 => in_snapshot[20],
                   10 => "(globals) → Thread::Queue → Row" }, in_dump)
  end

  private

  def snapshot(source, *flags) = record(ROWS + source, "--snapshot", "--alloc=off", *flags)
end
