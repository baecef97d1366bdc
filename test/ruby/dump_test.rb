# frozen_string_literal: true

require "pty"
require "zlib"
require_relative "heap_helper"

class DumpTest < SlotlightTest
  include HeapHelper

  LEAKS = File.join(PROGRAMS, "leaks.rb")
  PATHS = { "Session" => "Events → Array → Proc → Session", "Cached" => "Store → Hash → Cached",
            "Global" => "(globals) → Array → Global" }.freeze

  def test_leaks_are_found_in_plain_full_and_traced_dumps
    write("trace.rb", 'require "objspace"; ObjectSpace.trace_object_allocations_start')
    [[[], []], [[], ["full"]], [["-r./trace"], []]].each do |flags, arguments|
      succeed(RUBY, *flags, LEAKS, "dump.json", *arguments)

      PATHS.each { |name, path| assert_equal({ path => 1000 }, holdings("dump.json", why: name)) }
      assert_match(/\A\(VM\) → Thread → (Fiber → )?Array → Local\z/, first_holding("dump.json", why: "Local")[0])
      assert_equal [0, []], heap("dump.json").values_at("skipped_lines", "warnings")
      assert_equal(flags.any?, heap("dump.json", why: "Session")["notes"].grep(/without allocation tracing/).empty?)
    end
    assert_match(/leaks.rb:\d+\z/, heap("dump.json", why: "Session").dig("rows", 0, "sites", 0, "name"))
    assert_match(/A dump names no variable/, slotlight("heap", "dump.json").out)
  end

  def test_a_dump_reads_the_same_however_it_was_saved
    expected = heap(save(dump))
    [
      dump.gsub("\n", "\r\n"), "\xEF\xBB\xBF".b + dump, "\n \n#{dump.gsub("\n", "\n\r\n")}", dump.chomp,
      Zlib.gzip(dump), dump.lines.map { "#{JSON.generate(JSON.parse(_1))}\n" }.join
    ].each { assert_equal expected, heap(save(_1)) }

    assert_equal expected, JSON.parse(succeed("sh", "-c", "cat dump.json | '#{COMMAND}' heap /dev/stdin --json").out)
  end

  def test_odd_names_and_huge_lines_are_read
    succeed(RUBY, write("main.rb", <<~'RUBY'))
      require "objspace"
      ObjectSpace.trace_object_allocations_start
      class Item; end
      odd = Object.const_set("Caf\xE9".dup.force_encoding("ISO-8859-1"), Class.new)
      $all = [odd.new, eval("Item.new", binding, "a \"b\" \\ \xFF\e.rb".b, 7), Array.new(500_000) { Object.new },
              %(", "memsize":999999999999, "x":"\\), "x" * 5_000_000]
      File.open("dump.json", "w") { ObjectSpace.dump_all(output: _1) }
    RUBY

    assert_equal 0, heap("dump.json")["skipped_lines"]
    assert_operator heap("dump.json").dig("heap", "bytes"), :<, 100_000_000
    assert_equal({ "(globals) → Array → Caf\\xE9" => 1 }, holdings("dump.json", why: "Caf\\xE9"))
    assert_equal ["(globals) → Array → Array → Object", 500_000], first_holding("dump.json", why: "Object")
    assert_equal "a \"b\" \\ \\xFF\e.rb:7", heap("dump.json", why: "Item").dig("rows", 0, "sites", 0, "name")
    refute_includes slotlight("heap", "dump.json", "--why", "Item").out, "\e"
  end

  def test_bad_lines_are_counted_and_named
    lines = dump.lines
    whole = heap(save(dump))["heap"]
    lines.insert(10, "not JSON\n", "#{lines[20][0, 40]}\n", "#{lines[21][0, 36]}#{lines[22]}", "\xFF\0{\n".b)

    assert_equal [4, whole], heap(save(lines.join)).values_at("skipped_lines", "heap")
    assert_match(/^warning: skipped 4 lines .*: lines 11, 12, 13 and more$/, slotlight("heap", "dump.json").out)
  end

  def test_a_cut_or_doubled_dump_says_so
    cut = dump.lines.first(5001).join[0..-20]

    assert_match(/cut off at line 5001/, heap(save(cut))["warnings"].join)
    assert_match(/cut off at line/, heap(save(Zlib.gzip(dump).then { _1[0, _1.size / 2] }))["warnings"].join)
    assert_equal heap(save(dump))["heap"], heap(save(dump * 2))["heap"]
    assert_match(/two dumps in one file/, heap("dump.json")["warnings"].join)
  end

  def test_a_dump_that_is_cut_at_a_lines_end_says_so
    lines = dump.lines
    session = /"OBJECT".*"class":"#{dump[/"address":"(\w+)".*"name":"Session"/, 1]}"/
    last_session = lines.rindex { _1.match?(session) }

    [1, 10, lines.size / 2, last_session].each do |kept|
      assert_match(/cut off at line #{kept},/, heap(save(lines.first(kept).join))["warnings"].join)
    end
  end

  def test_a_whole_dump_is_not_called_cut
    ["File.write('dump.json', ObjectSpace.dump_all(output: :string))",
     "File.open('dump.json', 'w') { ObjectSpace.dump_all(output: _1) }"].each do |code|
      succeed(RUBY, "-robjspace", "-e", "100_000.times { [_1.to_s] }; #{code}")

      assert_empty heap("dump.json")["warnings"]
    end
  end

  def test_a_negative_line_is_read
    dump_after('$tiles = eval("Array.new(200) { Tile.new }", binding, "page.erb", -5)')
    written = File.binread(path("dump.json"))

    # As 64-bit Ruby, 32-bit Ruby and a JSON tool write it.
    [(2**64) - 5, (2**32) - 5, -5].each do |line|
      answer = heap(save(written.gsub(/(page.erb", "line":)\d+/, "\\1#{line}")), why: "Tile")

      assert_equal [[{ "name" => "page.erb:-5", "objects" => 200 }], []],
                   [answer.dig("rows", 0, "sites"), answer["warnings"]]
    end
  end

  def test_objects_whose_class_is_not_in_the_dump_go_by_their_type
    dump_after(<<~'RUBY', "since: from")
      GC.start
      from = GC.count
      $kept = Array.new(300) { |n| ["s#{n}", { n: }, /#{n}/, 2**(70 + n), proc { n }, Time.at(n), Tile.new] }
    RUBY
    sizes = sizes_by_class("dump.json")

    %w[Array Hash Regexp Integer Proc Time (unknown)].each { assert_includes 300..320, sizes.dig(_1, 0), _1 }

    assert_operator sizes.dig("String", 0), :>=, 300
    assert_match(/some classes are not in the dump/, heap("dump.json")["warnings"].join)
    assert_refused(/--why Tile is no class .* as with since:/, "dump.json", "--why", "Tile")
  end

  def test_an_object_with_a_singleton_class_keeps_its_class_in_an_old_dump
    dump_after(<<~RUBY)
      module Tools; def self.tool = 1; end
      class Tile; ONE = new; end
      odd = Class.new(Tile).tap { _1.const_set(:ONE, _1.new) }
      $all = [Tile.new.tap(&:singleton_class), Tile.new.extend(Tools), odd.new, odd.new.extend(Tools)]
    RUBY
    expected = sizes_by_class("dump.json")
    # 3.0 has none of these fields, and gives a class's superclass as its first reference.
    old = File.binread(path("dump.json")).gsub(/, "superclass":("\w+")(.*"references":\[)/, '\2\1, ')
              .gsub(/, "(superclass|real_class_name)":"[^"]*"|, "singleton":true/, "")

    assert_equal([3, 3], expected.values_at("Tile", "(anonymous Tile)").map(&:first))
    assert_equal expected, sizes_by_class(save(old))
  end

  def test_a_class_name_is_read_with_or_without_escapes
    dump_after("$all = [Tile.new, Tile.new.extend(Comparable)]")
    written = File.binread(path("dump.json"))
    name = %(a"b\\c\t\u0001é😀)

    [name, JSON.generate(name)[1..-2], JSON.generate(name, ascii_only: true)[1..-2]].each do |spelled|
      save(written.sub('"name":"Tile"') { %("name":"#{spelled}").b })

      assert_equal 2, heap("dump.json", why: name).dig("total", "objects")
    end
  end

  def test_a_class_name_is_read_as_this_ruby_writes_it
    skip "only a temporary name can need escapes" unless Module.method_defined?(:set_temporary_name)
    name = %(a"b\\n\t\u0001é)
    dump_after("$odd = Class.new.set_temporary_name(#{name.dump}).then { [_1.new, _1.new.extend(Comparable)] }")

    assert_equal 2, heap("dump.json", why: name).dig("total", "objects")
  end

  def test_other_files_get_one_line
    assert_refused(/the file is empty/, save(""))
    assert_refused(/line 2 is not as ObjectSpace.dump_all writes it/, save("\n{\n  \"a\": 1\n}\n"))
    assert_refused(/line 1 is not as/, save(Random.new(1).bytes(2_000_000)))
    assert_refused(/No such file/, "missing.json")
    assert_refused(/the folder . has no .slot file/, ".")
  end

  def test_only_a_terminal_sees_progress
    script = "(head -c 1000000 dump.json; sleep 1; tail -c +1000001 dump.json) | " \
             "'#{COMMAND}' heap /dev/stdin > /dev/null"
    save(dump)
    PTY.open do |terminal, device|
      finish(launch("sh", "-c", script, err: device))
      # A terminal passes text on some time after the write, so a mark shows where it ends.
      device.syswrite("$")

      assert_match(/\A\rReading.*\r +\r\z/m, terminal.gets("$", chomp: true))
    end
    assert_empty succeed("sh", "-c", script).err
  end

  private

  def dump = @dump ||= succeed(RUBY, LEAKS, "made.json").then { File.binread(path("made.json")) }

  def dump_after(code, options = "")
    succeed(RUBY, "-robjspace", write("main.rb", <<~RUBY))
      class Tile; end
      ObjectSpace.trace_object_allocations_start
      #{code}
      GC.start
      File.open("dump.json", "w") { ObjectSpace.dump_all(output: _1, #{options}) }
    RUBY
  end

  def save(bytes) = "dump.json".tap { File.binwrite(path(_1), bytes) }
end
