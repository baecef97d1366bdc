# frozen_string_literal: true

require_relative "heap_helper"

class HeapLinesTest < SlotlightTest
  include HeapHelper

  def setup
    super
    write("gems/bus-1.0/lib/bus.rb", <<~RUBY)
      module Bus
        Listener = Struct.new(:block)
        TOPICS = Hash.new { |all, name| all[name] = [] }
        def self.listen(topic, &block) = TOPICS[topic] << Listener.new(block)
      end
    RUBY
    write("app/shop.rb", <<~RUBY)
      require "./gems/bus-1.0/lib/bus"
      class Row; end
      def serve(topic)
        rows = Array.new(300) { Row.new }
        Bus.listen(topic) { rows }
        Object.new
      end
      90.times { serve(_1 % 3) }
    RUBY
  end

  def test_a_line_is_found_as_the_site_or_as_the_applications_line
    record("require './app/shop'", "--snapshot")

    assert_equal 27_000, objects_by_class("shop.rb:4")["Row"]
    assert_equal 90, objects_by_class("lib/bus.rb:4")["Bus::Listener"]
    assert_equal 90, objects_by_class("./app/shop.rb:5")["Bus::Listener"]
    assert_equal ["why", path("app/shop.rb:6")], heap(why: "shop.rb:6").values_at("view", "site")
    assert_nil objects_by_class("shop.rb:6")["Object"]
  end

  def test_the_entries_are_those_of_the_growing_container_and_not_what_fans_out_above_or_below
    record("require './app/shop'", "--snapshot")

    %w[Row shop.rb:4].each do |subject|
      assert_equal ["Bus → TOPICS → Hash → Array → Bus::Listener", 90, path("app/shop.rb:5")],
                   heap(why: subject)["entry"].values_at("name", "objects", "app_site")
    end
    assert_includes slotlight("heap", "out.slot", "--why", "Row").out, "The entries were made at app/shop.rb:5"
  end

  def test_an_unknown_line_is_refused_with_the_nearest
    record("require './app/shop'", "--snapshot")

    assert_refused(%r{the nearest are \S+/app/shop.rb:8, \S+/app/shop.rb:6}, "out.slot", "--why", "shop.rb:30")
    assert_refused(%r{the nearest are \S+/app/shop.rb:4}, "out.slot", "--why", "hop.rb:4")
  end

  def test_a_dump_answers_if_it_was_traced
    dump = "require 'objspace'; %s; require './app/shop'; GC.start; " \
           "File.open('dump.json', 'w') { ObjectSpace.dump_all(output: _1) }"
    succeed(RUBY, "-e", format(dump, "ObjectSpace.trace_object_allocations_start"))

    assert_equal 27_000, objects_by_class("shop.rb:4", "dump.json")["Row"]

    succeed(RUBY, "-e", format(dump, "nil"))

    assert_refused(/this heap has none/, "dump.json", "--why", "shop.rb:4")
  end

  private

  def objects_by_class(line, file = "out.slot")
    heap(file, why: line)["rows"].group_by { _1["class"] }.transform_values { |rows| rows.sum { _1["objects"] } }
  end
end
