# frozen_string_literal: true

require_relative "mono_helper"

class MonoPathsTest < MonoTest
  def test_each_object_has_its_path
    record_mono("Degraded")

    assert_equal({ "nursery" => 100_000 }, paths_of("Cell"))
    assert_equal({ "large" => 200 }, paths_of("System.Double[]"))
    assert_equal ["mature"], paths_of("System.Threading.InternalThread").keys
    assert_equal ["pinned"], paths_of("System.RuntimeType").keys
    refute_includes tally(view: :paths), "degraded"
    assert_match(/No degraded allocation/, slotlight("report", "out.slot", "--view=degraded").out)
  end

  # SGen reports these before they have a length. A string takes 22 bytes, and 2 for each character.
  def test_interned_strings_have_their_size_and_path
    record_mono("Interned")
    live = tally(view: :live, by: :method, class: "System.String", of: "bytes")

    assert_equal((1000 * 48) + (20 * 10_024) + 2_000_024, live["System.String.Intern"])
    assert_equal 42, paths_of("System.String")["large"]
    assert_no_warnings
  end

  def test_tlabs_cover_what_the_nursery_gave_out_and_name_who_needed_them
    record_mono("Degraded")
    tlabs = report(view: :paths, by: :site)["tlabs"]

    assert_in_delta tally(view: :paths, of: "bytes")["nursery"], tlabs.dig("total", "bytes"), 32_000
    # SGen never fills a TLAB to its last byte, so 4,096 bytes take 127 Cells.
    assert_equal [site_of("Degraded", "new Cell"), 100_000 / 127, 100_000 / 127 * 4096],
                 tlabs["rows"][0].values_at("name", "objects", "bytes")
    assert_match(/^Threads took 7\d\d TLABs/, slotlight("report", "out.slot", "--view=paths").out)
  end

  def test_a_nursery_full_of_pins_is_a_finding_with_both_culprits
    record_mono("Degraded", "pin")
    degraded = report(view: :degraded)
    findings = report["findings"].to_h { _1.values_at("kind", "name") }

    assert_operator paths_of("Cell")["degraded"], :>, 90_000
    assert_equal site_of("Degraded", "new Cell"), findings["degraded"]
    assert_equal site_of("Degraded", "new byte[64]"), findings["pinned"]
    # The nursery has 4 MB.
    assert_in_delta 4 << 20, degraded.dig("pinned", "total", "bytes"), 100_000
    assert_equal(degraded.dig("total", "objects"), degraded["spells"].sum { _1["objects"] })
    degraded["spells"].each { assert_operator _1["start_ns"], :<, _1["end_ns"] }
  end

  # Canaries lie between the objects, so no word of the thread's is where a TLAB would end.
  def test_a_failed_calibration_says_what_is_missing
    result = record_mono("Degraded", env: { "MONO_GC_DEBUG" => "nursery-canaries" })

    assert_match(/^slotlight: .*TLABs failed a self-test/, result.err)
    assert_warns(/TLABs .* not counted/)
    assert_nil report(view: :paths)["tlabs"]
    assert_equal({ "nursery" => 100_000 }, paths_of("Cell"))
  end
end
