# frozen_string_literal: true

require_relative "rails_helper"

# Attaches to a Puma that has no Slotlight in its Gemfile, while wrk keeps it busy.
class RailsAttachTest < RailsTest
  def test_no_request_fails_and_the_summary_names_the_leak
    @shop.edit("Gemfile") { _1.gsub(/^gem "slotlight".*\n/, "") }
    @shop.start

    refute_includes File.read("/proc/#{@shop.master}/maps"), "slotlight.so"
    @shop.wrk("/products/1", 2)
    load = Thread.new { @shop.wrk("/products/1", 12) }
    summary = succeed(COMMAND, "attach", @shop.master.to_s, *%w[--workers --for 8s --timeout 60]).out

    assert_operator load.value.first, :>, 0
    assert_equal [true] * 3, completeness(*recordings)
    assert_match(%r{^1\. .*keeps growing.*\n(.*\n)? +at \S*app/models/price_list\.rb:18}, summary)
    assert_equal 2, @shop.workers.size
    @shop.stop
  end
end
