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

  def test_the_calm_between_spells_is_not_counted
    record_mono("Spells", "2")
    summary = report
    first, second = summary["spells"].map { _1["start_ns"].._1["end_ns"] }
    text = summary.dig("findings", 0, "text")
    total, *starts = text.match(/\AThe GC ran degraded for (.+) in 2 spells; they began at (.+) and (.+); /).captures

    assert_operator second.begin - first.end, :>=, 500_000_000
    assert_equal first.size + second.size - 2, summary["degraded_ns"]
    [total, *starts].zip([summary["degraded_ns"], first.begin, second.begin]) { |own, ns| assert_duration ns, own }

    assert_includes slotlight("report", "out.slot").out.gsub(";\n   ", "; "), "1. #{text}\n"
  end

  def test_spells_of_several_processes_are_in_order_on_one_clock_and_have_pids
    succeed(*run_command, "sh", "-c", '"$0" "$1" 2 && "$0" "$1" 2', MONO, program("Spells"))
    summary = report(*recordings.reverse)
    spells = summary["spells"]
    earlier, later = spells.map { _1["pid"] }.uniq

    assert_equal([earlier, earlier, later, later], spells.map { _1["pid"] })
    spells.each_cons(2) { |one, next_one| assert_operator next_one["start_ns"] - one["end_ns"], :>=, 500_000_000 }
    text = summary.dig("findings", 0, "text")

    assert_duration spells.last["start_ns"],
                    text[/in 4 spells; the first began at .+ \(pid #{earlier}\) and the last at (.+) \(pid #{later}\)/,
                         1]
    assert_duration spells.last["start_ns"],
                    slotlight("report", *recordings, "--view=degraded").out.scan(/^ +#{later} +(\S+ \S+)/).last.first
  end

  def test_the_heading_of_several_processes_spans_their_clock
    succeed(*run_command, "sh", "-c", '"$0" "$1" 0 && sleep 2 && "$0" "$1" 0', MONO, program("Spells"))

    assert_operator Float(slotlight("report", *recordings).out[/2 processes, .*?: (\S+) s,/, 1]), :>=, 2
  end

  # Canaries lie between the objects, so no word of the thread's is where a TLAB would end.
  def test_a_failed_calibration_says_what_is_missing
    result = record_mono("Degraded", env: { "MONO_GC_DEBUG" => "nursery-canaries" })

    assert_match(/^slotlight: .*TLABs failed a self-test/, result.err)
    assert_warns(/TLABs .* not counted/)
    assert_nil report(view: :paths)["tlabs"]
    assert_equal({ "nursery" => 100_000 }, paths_of("Cell"))
  end

  private

  # As near as its last digit can say.
  def assert_duration(nanoseconds, text)
    number, unit = text.split
    scale = { "us" => 1e3, "ms" => 1e6, "s" => 1e9 }.fetch(unit)

    assert_in_delta nanoseconds / scale, Float(number), number.include?(".") ? 0.051 : 0.51
  end
end
