# frozen_string_literal: true

require_relative "mono_helper"
require_relative "../ruby/probes_helper"

class MonoProbesTest < MonoTest
  include Tracers

  PROBES = [COMMAND, "run", "--probes", "--"].freeze
  PLACES = { "nursery" => "gc__nursery__obj__alloc",
             **%w[large pinned mature degraded].to_h { [_1, "gc__major__obj__alloc__#{_1}"] } }.freeze

  def test_gdb_sees_every_object_collection_thread_and_compilation_from_the_start
    probes = { object__allocate: "%s %s:%d", gc__begin: "%d", gc__end: "%d", thread__start: "%s", thread__stop: "%s",
               jit__method__begin: "%s", jit__method__end: "%s" }
    events = gdb_events(probes, MONO, program("Traced"), "once", launcher: PROBES).tally
    # Mono collects once more as it shuts down.
    expected = { "object__allocate Item #{site_of("Traced", "new Item()")}" => 300,
                 "object__allocate Item[] #{site_of("Traced", "new Item[")}" => 20,
                 "gc__begin 0" => 1, "gc__end 0" => 1, "gc__begin 1" => 2, "gc__end 1" => 2,
                 "thread__start worker" => 1, "thread__stop worker" => 1,
                 "jit__method__begin Traced.Allocate" => 1, "jit__method__end Traced.Allocate" => 1 }

    assert_equal expected, events.slice(*expected.keys)
    assert_includes events, "object__allocate System.RuntimeType <unknown>:0"
    assert_empty recordings
  end

  def test_bpftrace_comes_and_goes_with_no_recording
    converse(*PROBES, MONO, program("Traced")) do |ask, pid|
      2.times do
        objects = bpftrace("-p", pid.chomp, write_script(COUNT_OBJECTS), &ask).fetch("@objects")

        assert_equal 300, objects["Item,#{site_of("Traced", "new Item()").tr(":", ",")}"]
        ask.call
      end

      assert_equal 2, bpftrace("#{SCRIPTS}/gc-pauses.bt", "-p", pid.chomp, &ask).dig("@pauses", "count")
    end
  end

  def test_bpftraces_counts_for_each_path_equal_the_recordings
    script = PLACES.merge("tlab" => "gc__nursery__tlab__alloc").map do |name, probe|
      "usdt:#{own_adapter}:slotlight:#{probe} { @objects[\"#{name}\"] = count(); @bytes[\"#{name}\"] = sum(arg1); }"
    end
    maps = bpftrace(write_script(script.join)) { record_degraded }
    tlabs = report(view: :paths).dig("tlabs", "total")

    assert_equal PLACES.keys.sort, tally(view: :paths).keys.sort
    %w[objects bytes].each { assert_equal tally(view: :paths, of: _1).merge("tlab" => tlabs[_1]), maps["@#{_1}"] }
  end

  def test_the_ready_script_counts_degraded_objects_by_class
    script = File.read("#{SCRIPTS}/degraded-classes.bt").sub("usdt:*", "usdt:#{own_adapter}")
    maps = bpftrace(write("degraded.bt", script)) { record_degraded }

    assert_equal paths_of("Cell").fetch("degraded"), maps.dig("@objects", "Cell")
  end

  private

  # A copy keeps a tracer that names a file, and no pid, to this test's process.
  def own_adapter
    FileUtils.cp_r(ADAPTER_FOLDER, path("adapter")) unless File.exist?(path("adapter"))
    Dir.glob(path("adapter/*.so")).first
  end

  def record_degraded
    succeed(MONO, "--profile=slotlight:output=out.slot", program("Degraded"), "pin",
            env: { "LD_LIBRARY_PATH" => path("adapter") })
  end
end
