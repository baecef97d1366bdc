# frozen_string_literal: true

require_relative "mono_helper"

class MonoLivenessTest < MonoTest
  LIVE = { "Kept" => 5000, "Kept[]" => 7, "Leaked" => 100_000 }.freeze

  %w[major=marksweep-conc major=marksweep minor=split minor=simple-par,major=marksweep-conc-par].each do |collector|
    define_method("test_what_lives_is_exact_with_#{collector}") do
      record_mono("Lives", env: { "MONO_GC_PARAMS" => collector })

      assert_equal LIVE, tally(view: :live, by: :class).slice(*LIVE.keys, "Brief", "Brief[]")
      # A stale word on a stack can keep one of the 1,500,000 that were dropped.
      assert_includes 15_000..15_005, objects_of("Peak", view: :live)
      assert_equal 1_515_000, objects_of("Peak", view: :peak)
      assert_no_warnings
    end
  end

  def test_lifetimes_and_growth_tell_the_brief_from_the_leaked
    record_mono("Lives")
    brief = report(view: :lifetimes, class: "Brief")["total"]

    assert_operator brief["died_after"].values.first, :>, 0.999 * brief["objects"]
    assert_equal site_of("Lives", "new Leaked()"), tally(view: :growth).keys.first
  end

  def test_collections_equal_monos_own_counts_and_have_their_triggers
    minors, majors = record_mono("Lives", flags: ["--alloc=off"]).out.split.map(&:to_i)
    gc = report(view: :gc, timeline: true)
    kinds = gc["timeline"].map { _1["kind"] }.tally
    requested = gc["timeline"].select { _1.values_at("reason", "kind") == %w[GC.Collect major] }

    assert_equal({ "minor" => minors, "major" => majors }, kinds)
    assert_operator gc["concurrent_collections"], :>, 0
    assert_operator gc.dig("pauses", "total_ns"), :>, 0
    assert_equal({ site_of("Lives", "GC.Collect()") => 17 }, requested.map { _1["site"] }.tally)
    assert_equal "Lives.Churn", tally(view: :gc, by: :method, sort: :objects).keys.first
    assert_operator gc["timeline"].map { _1.dig("statistics", "heap_bytes") }.max, :>, 1_500_000 * 64
  end
end
