# frozen_string_literal: true

require_relative "../ruby/test_helper"

# diff and check go by request, so that traffic does not matter.
class PerRequestTest < SlotlightTest
  def test_diff_finds_the_route_that_got_worse_and_not_the_one_that_got_popular
    day("monday", list: [10, 100], show: [50, 20])
    day("tuesday", list: [500, 100], show: [5, 30])
    text = diff("--by", "label")
    show, list = JSON.parse(diff("--by", "label", "--json"))["rows"]

    assert_match(/^For each request.*\n.*requests +label\n +\+10 +20 +30 +\+400 B +50 -> 5 +route=show\n\z/, text)
    assert_equal ["route=show", 10, -850], [show["name"], show.dig("per_request", "objects"), show["objects"]]
    assert_equal [0, 10, 500], [list.dig("per_request", "objects"), *%w[before after].map { list.dig(_1, "count") }]
    assert_match(/for each request\n.*50 -> 5\n.*^ +\+10 +20 +30 .*main.rb:2/m, diff("--label", "route=show"))
    assert_includes diff("--label", "route=list"), "No differences."
  end

  def test_a_budget_holds_the_mean_and_counts_a_request_with_inner_labels_once
    day("out", list: [40, 100])
    limits = JSON.parse(check(<<~TEXT, "--json").out)["limits"]
      objects per request <= 100 in label route=list in class Item
      objects per job < 100 in label route=list in class Item
      live objects per test <= 1 in label route=list in class Part
      cpu per request <= 1 s in label route=list
      gc total per request <= 1 s in label route=list
    TEXT

    assert_equal([true, false, true, true, true], limits.map { _1["ok"] })
    assert_equal [[100, 100, 1], [40]], [limits.first(3).map { _1["value"] }, limits.map { _1["count"] }.uniq]
    assert_operator limits[3]["value"], :>, 0
    assert_includes check("objects per request <= 1 in label route=list in class Item").out,
                    "-> 100 for each of 40, over"
  end

  def test_a_limit_that_has_no_requests_is_refused
    record("Slotlight.with_labels(route: 'a') { Object.new }")

    { "objects per request <= 1" => /which requests/, "gc p99 per request <= 1 s in label route=a" => /only gc total/,
      "cpu <= 1 s in method Object#a" => /only by label/,
      "bytes per request <= 1 MB in label route=a" => /no request under route=a/ }.each do |budget, pattern|
      result = check(budget)

      assert_equal 2, result.status.exitstatus
      assert_one_line pattern, result.err
    end
  end

  private

  def day(name, routes)
    record(<<~RUBY, "-o", "#{name}.slot")
      class Item; end; class Part; end; $parts = []
      def serve(items) = items.times { Item.new }
      #{routes.to_a}.each do |route, (requests, items)|
        requests.times { Slotlight.label(route:) { serve(items); Slotlight.label(step: "last") { $parts << Part.new } } }
      end
    RUBY
  end

  def diff(*flags) = succeed(COMMAND, *%w[diff monday.slot tuesday.slot --class Item --sort objects], *flags).out

  def check(budget, *flags) = slotlight("check", "out.slot", "--budget", write("budget", budget), *flags)
end
