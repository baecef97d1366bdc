# frozen_string_literal: true

require_relative "export_helper"

class HeapsnapshotTest < ReaderTest
  def test_devtools_finds_the_objects_and_what_holds_them
    record(SHOP, "--snapshot")
    seen = devtools(export(:heapsnapshot), "Session")

    assert_equal 3000, seen.dig("classes", "Session", 0)
    assert_equal ["<Module Events>", "@subscribers", "Array"], seen["path"].last(2).flatten.first(3)
    assert_same_heap "out.slot", seen
  end

  def test_a_dump_exports_too
    succeed(RUBY, "-robjspace", write("main.rb", "#{SHOP}ObjectSpace.dump_all(output: File.open('dump', 'w')).close"))
    seen = devtools(export(:heapsnapshot, "dump"), "Session")

    assert_equal 3000, seen.dig("classes", "Session", 0)
    assert_equal ["<Module Events>", "Array"], seen["path"].last(2).map(&:first)
    assert_same_heap "dump", seen
  end

  def test_at_picks_an_earlier_snapshot
    record("class Session; end\n$kept = Array.new(7) { Session.new }\nSlotlight.snapshot\n$kept << Session.new",
           "--snapshot")

    assert_equal([7, 8], [{ at: 1 }, {}].map { devtools(export(:heapsnapshot, **_1)).dig("classes", "Session", 0) })
  end

  private

  # DevTools works out dominators by itself.
  def assert_same_heap(file, seen)
    ours = heap(file)
    classes = ours["rows"].to_h { [_1["name"], _1.values_at("objects", "bytes", "retained_bytes")] }

    assert_equal ours.dig("heap", "bytes"), seen["bytes"]
    assert_equal(*[classes, seen["classes"]].map { _1.slice("Session", "Gem::Specification", "Regexp") })
    assert_equal(*[classes, seen["classes"]].map { _1["String"].first(2) })
  end
end
