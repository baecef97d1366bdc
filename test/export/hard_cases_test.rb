# frozen_string_literal: true

require_relative "export_helper"

# Each of these recordings goes through every format.
class HardCasesTest < ReaderTest
  ODD = ["größe_計測", "café", "表示", "raw\\xFF\\xFE", "dq\"bs\\sq'", "semi;colon 42", "two\nlines\t\e",
         "</script><b>&amp;"].freeze

  def test_odd_names_stay_text
    record_case("odd_names", "--alloc=exact", "--snapshot")
    expected = tops("objects", view: :allocations)
    own, collapsed = speedscope(*%i[speedscope collapsed].map { export(_1, sort: :objects) })
    escaped = expected.transform_keys { |name| name.gsub(/[;[:cntrl:]]| (?=\d+\z)/) { format("\\x%02X", _1.ord) } }

    assert_equal [expected, escaped], [self_of(own["profiles"]), self_of(collapsed["profiles"])]
    assert_equal expected, pprof_top(export(:pprof), "alloc_objects")
    firefox(export(:firefox, sort: :objects)) do |ask|
      assert_equal expected, firefox_self(ask)
      assert_empty ODD - ask.call("thread", "list")["threads"].map { _1["name"] }
    end

    assert_equal([2400, 1], devtools(export(:heapsnapshot))["classes"].values_at("OddNameItem", "K表示").map(&:first))
  end

  def test_odd_names_stay_text_in_a_trace
    record("#{ODD.inspect}.each { |name| define_singleton_method(name) { 20.times { sleep 0.005 } }\n" \
           "Thread.new { Thread.current.name = name; send(name) }.join }", "--time=wall")
    tracks = devtools(export(:chrome)).to_h { [_1["name"], _1["counts"].keys] }

    ODD.each { |name| assert_includes tracks.fetch(name), "#<Object>.#{name}" }
    assert_match(/\.semi\\x3Bcolon\\x2042;/, File.read(path(export(:collapsed)), encoding: "UTF-8"))
  end

  def test_deep_stacks_export_whole
    record_case("deep_stack", "--alloc=exact", "--time=cpu", "--hz=100")
    lines = File.readlines(path(export(:collapsed, view: :live, sort: :objects)))

    assert_equal 200, Integer(lines.grep(/Class#new/).find { _1.count(";") > 5000 }.split.last)
    assert_equal 1000, pprof_top(export(:pprof), "inuse_objects", "-tagfocus=class=DeepLeaf").values.sum
    assert_time_everywhere "cpu", opened_in_speedscope: %i[speedscope]
  end

  def test_deep_stacks_are_cut_to_what_speedscope_can_open
    record_case("deep_stack")
    profiles = speedscope(export(:speedscope, view: :live))[0]["profiles"]

    assert_one_line(/stacks deeper than 2000 frames have their middle left out/, @said)
    assert_equal([[2000, tops("bytes", view: :live)]], profiles.map { _1.values_at("depth", "self") })
  end

  # Mono's finalizer thread waits in native code.
  def test_a_thread_with_no_frames_keeps_its_time
    record_mono("Leaks", flags: ["--time=wall"])
    finalizer = speedscope(export(:speedscope))[0]["profiles"].find { _1["name"].start_with?("Finalizer") }

    assert_equal tally(view: :time, of: "self_ns", thread: "Finalizer").fetch("(no stack)"),
                 finalizer.dig("self", "(no stack)")
    assert_time_everywhere "wall"
  end

  def test_objects_from_outside_any_code_have_a_stack_of_their_own
    record("")

    assert_includes File.readlines(path(export(:collapsed, sort: :objects))),
                    "(no stack) #{tally(by: :stack).fetch("(no stack)")}\n"
  end

  def test_an_empty_recording_is_a_valid_file_in_every_format
    run_with_api("GC.disable\nSlotlight.record(output: 'out.slot', alloc: :off) {}")

    assert_empty File.read(path(export(:collapsed)))
    assert_one_line(/has no stacks/, @said)
    assert_empty pprof_top(export(:pprof), "pause")
    assert_empty self_of(speedscope(export(:speedscope))[0]["profiles"])
    assert_empty self_of(devtools(export(:chrome)))
    firefox(export(:firefox)) { |ask| assert_empty firefox_self(ask) }
  end

  def test_monos_objects_export_as_rubys_do
    record_mono("Leaks", flags: ["--snapshot"])
    seen = devtools(export(:heapsnapshot))

    assert_equal 500, pprof_top(export(:pprof), "inuse_objects", "-tagfocus=class=^Shop.Session$").values.sum
    assert_equal [500, heap.dig("heap", "bytes")], [seen.dig("classes", "Shop.Session", 0), seen["bytes"]]
    assert_equal tops("bytes", view: :allocations), pprof_top(export(:pprof), "alloc_space")
  end

  private

  def assert_time_everywhere(mode, opened_in_speedscope: %i[speedscope collapsed])
    expected = tops("self_ns", view: :time)
    read = speedscope(*opened_in_speedscope.map { export(_1, view: :time) })

    refute_empty expected
    assert_equal([expected] * read.size, read.map { self_of(_1["profiles"]) })
    assert_equal expected, pprof_top(export(:pprof), mode)
    assert_equal expected, self_of(devtools(export(:chrome)).reject { _1["name"].match?(/\AGC |\(state\)/) }, 1000)
    firefox(export(:firefox)) { |ask| assert_equal expected, firefox_self(ask, 1e6) }
  end
end
