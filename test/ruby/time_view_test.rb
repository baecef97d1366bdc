# frozen_string_literal: true

require_relative "time_helper"

class TimeViewTest < TimeTest
  PROGRAM = <<~RUBY
    def shared(seconds) = spin(seconds)
    def light = measure("Object#light") { shared(0.5) }
    def heavy = measure("Object#heavy") { shared(1.5) }
    def ping(depth) = depth.zero? ? spin(0.4) : pong(depth - 1)
    def pong(depth) = ping(depth)
    light
    heavy
    ping(50)
  RUBY

  def test_no_total_passes_the_whole_by_any_key
    profile(:cpu, PROGRAM)

    %i[class method site file gem thread stack].each do |by|
      result = report(view: :time, by:)
      whole = result.dig("total", "total_ns")

      assert_equal whole, result["rows"].sum { _1["self_ns"] }, by
      assert_equal result.dig("total", "samples"), result["rows"].sum { _1["samples"] }, by
      assert_operator result["rows"].map { _1["total_ns"] }.max, :<=, whole, by
    end
    assert_in_delta 0.4, seconds["Object#ping"], 0.06
  end

  def test_focus_gives_callers_and_callees
    measured = profile(:cpu, PROGRAM)
    focus = report(view: :time, focus: "Object#shared")["focus"]

    assert_shares(measured, focus["callers"].to_h { [_1["name"], _1["total_ns"].to_f] })
    assert_equal(["Object#spin"], focus["callees"].map { _1["name"] })
    assert_match(/Called by\n.*Object#heavy\n.*Object#light\n\nCalls\n.*Object#spin\n/,
                 slotlight("report", "out.slot", "--view=time", "--focus=Object#shared").out)
  end

  def test_a_recursive_method_is_no_more_than_all_of_its_callers_time
    profile(:cpu, PROGRAM)
    focus = report(view: :time, focus: "Object#ping")["focus"]

    (focus["callers"] + focus["callees"]).each { assert_operator _1["total_ns"], :<=, focus["total_ns"] }
  end

  def test_each_node_of_the_tree_is_its_own_time_and_its_childrens
    profile(:cpu, PROGRAM)
    tree = report(view: :time, tree: true)["tree"]

    assert_operator tree.map { _1["depth"] }.max, :>, 100
    tree.each_with_index do |node, index|
      below = tree.drop(index + 1).take_while { _1["depth"] > node["depth"] }
      children = below.select { _1["depth"] == node["depth"] + 1 }

      assert_equal node["total_ns"], node["self_ns"] + children.sum { _1["total_ns"] }
    end
  end

  def test_by_class_it_is_the_class_of_the_code_for_time_and_for_collections
    profile(:wall, "module Shop; def self.close = (GC.start; sleep 0.3); end\nShop.close")

    assert_operator seconds(by: :class).values_at("Shop", "Kernel").min, :>, 0.25
    assert_equal 1, tally(view: :gc, by: :class, of: "collections")["Shop"]
  end

  def test_app_charges_a_c_function_to_the_line_that_called_it
    profile(:wall, "def nap = sleep(0.3)\nnap")

    assert_operator seconds(of: "self_ns")["Kernel#sleep"], :>, 0.25
    assert_operator seconds(of: "self_ns", app: true)["Object#nap"], :>, 0.25
  end

  def test_time_turns_objects_off_unless_they_are_asked_for
    profile(:cpu, "Object.new")

    assert_match(/--alloc off/, report(view: :allocations)["warnings"].join)
  end

  def test_a_recording_without_time_says_how_to_get_it
    record("Object.new")

    assert_match(/--time/, slotlight("report", "out.slot", "--view=time").out)
  end

  def test_bad_options_get_one_line
    { %w[run --time=fast -- true] => /cpu, wall or off/, %w[run --hz=0 -- true] => /--hz must be/,
      %w[report a.slot --view=time --by=path] => /time has no allocation path/,
      %w[report a.slot --tree] => /go with --view time/ }.each do |arguments, message|
      result = slotlight(*arguments)

      assert_equal 2, result.status.exitstatus
      assert_one_line message, result.err
    end
  end
end
