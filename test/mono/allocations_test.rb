# frozen_string_literal: true

require_relative "mono_helper"

class MonoAllocationsTest < MonoTest
  COUNTS = { "InThread" => 800_000, "InReflection" => 2000, "InCatch" => 1000, "InFinally" => 1000,
             "InFilter" => 1000, "InFinalizer" => 1000, "InDynamicMethod" => 3000, "InCallback" => 1000,
             "InNativeThread" => 100, "InDomain" => 30_000, "InClassConstructor" => 1, "InBigFrame" => 100,
             "InRecursion" => 2000 }.freeze
  # Two libraries that Debian's Mono ships as source.
  REAL_SOURCES = %w[Options getline].map { "/usr/lib/mono-source-libs/#{_1}.cs" }.freeze

  def test_objects_from_every_kind_of_place_are_counted_and_both_walkers_agree_on_each
    result = record_mono("Everywhere", flags: ["--stacks=checked"])

    assert_equal ["ok\n", ""], [result.out, result.err]
    assert_equal COUNTS, tally(by: :class).slice(*COUNTS.keys)
    assert_equal "checked", report.dig("processes", 0, "stacks")
    assert_no_warnings
  end

  def test_objects_have_their_class_size_thread_and_line
    record_mono("Everywhere")

    assert_equal({ site_of("Everywhere", "new InCatch()") => 16_000 }, tally(class: "InCatch", of: "bytes"))
    assert_equal((0..15).to_h { ["maker #{_1}", 50_000] }, tally(class: "InThread", by: :thread))
    assert_equal((0..299).to_h { ["Made#{_1}", 10] }, tally(class: "InDynamicMethod", by: :method))
    ["System.Collections.Generic.Dictionary<System.String,System.Collections.Generic.List<InThread>>",
     "InCatch[,]", "InCatch[][]"].each { assert_equal 1, objects_of(_1), _1 }

    assert_equal 0, objects_of("InDomain", view: :live)
  end

  def test_stacks_are_whole_across_native_code_and_deep_recursion
    record_mono("Everywhere")

    assert_equal({ "Everywhere.Main;Everywhere.Callbacks;Everywhere.qsort;Everywhere.Compare" => 1000 },
                 tally(class: "InCallback", by: :stack))
    assert_match(/\AEverywhere.Main;Everywhere.Reflection;.*Invoke;Everywhere.Reflected\z/,
                 tally(class: "InReflection", by: :stack, match: "Reflected").keys.join("\n"))
    assert_equal (1..2000).to_a, tally(class: "InRecursion", by: :stack).keys.map { _1.scan("Recurse").size }.sort
  end

  def test_each_of_many_similar_stacks_gets_its_own_objects
    record_mono("Routes")
    routes = %w[Plain Twin Guarded Growing].repeated_permutation(5).with_index.to_h do |ways, route|
      [["Main", *ways].map { "Routes.#{_1};Routes.Next" }.join(";"), (route % 7) + 1]
    end

    assert_equal routes, tally(class: "Arrival", by: :stack)
    assert_no_warnings
  end

  def test_sampling_estimates_within_its_error
    record_mono("Everywhere", flags: ["--alloc=sampled"])
    estimate = report(view: :allocations, class: "InThread")

    assert estimate["estimated"]
    assert_in_delta COUNTS["InThread"], estimate.dig("total", "objects"), 2.5 * estimate.dig("total", "objects_error")
    assert_operator estimate.dig("total", "objects_error"), :<, COUNTS["InThread"] * 0.03
  end

  def test_class_totals_of_a_compiler_equal_the_log_profilers
    compile = [mcs, "-t:library", "-unsafe", "-warn:0", "-out:real.dll", *REAL_SOURCES]
    result = succeed(*run_command("--stacks=checked"), MONO, "--profile=log:alloc,nocalls,output=log.mlpd", *compile)

    assert_empty result.err
    assert_equal "checked", report.dig("processes", 0, "stacks")

    logged = logged_totals
    ours = report(view: :allocations, by: :class)["rows"].map { _1.values_at("name", "objects", "bytes") }

    assert_operator logged.size, :>, 500
    logged["System.String"][1] += bytes_that_the_log_misses

    assert_equal logged, sum_by_name(ours.map { |name, *figures| [name_in(logged, name), *figures] })
  end

  def test_the_parts_of_a_compilers_resident_memory_leave_little_unexplained
    succeed(*run_command, MONO, mcs, "-t:library", "-unsafe", "-warn:0", "-out:real.dll", *REAL_SOURCES)
    parts = tally(view: :memory, of: "bytes")

    assert_operator parts["unexplained"], :<, 0.1 * parts.values.sum
    assert_empty(["live slots", "native", "JIT", "mapped files", "stacks"].reject { parts[_1].positive? })
  end

  private

  def mcs = File.expand_path("../lib/mono/4.5/mcs.exe", File.dirname(succeed("which", MONO).out))

  def logged_totals
    rows = succeed("mprof-report", "--reports=alloc", "log.mlpd").out.scan(/^ *(\d+) +(\d+) +\d+ (.+?)(?:`\d)?$/)
    sum_by_name(rows.map { |bytes, objects, name| [name, objects.to_i, bytes.to_i] })
  end

  # It counts each literal or interned string as an empty one, of 24 bytes.
  def bytes_that_the_log_misses
    pinned = report(view: :paths, class: "System.String")["rows"].find { _1["name"] == "pinned" }
    pinned["bytes"] - (24 * pinned["objects"])
  end

  # The log has no name for the runtime's first classes, and no arguments for a few generic ones.
  def name_in(logged, name) = [name, name[/[^<]*/]].find { logged.key?(_1) } || "unresolved class (nil)"

  def sum_by_name(rows) = rows.group_by(&:first).transform_values { |same| same.transpose.drop(1).map(&:sum) }
end
