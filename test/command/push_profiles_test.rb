# frozen_string_literal: true

require_relative "push_helper"

class PushProfilesTest < PushTest
  def test_the_server_has_the_reports_figures_under_the_types_that_it_knows
    record("#{SESSIONS}sleep 0.05", "--alloc=exact", "--time=wall")

    assert_one_line(/sent out.slot/, push_well("out.slot"))
    { OBJECTS => %w[objects allocations], BYTES => %w[bytes allocations],
      LIVE_OBJECTS => %w[objects live], LIVE_BYTES => %w[bytes live],
      "wall:wall:nanoseconds:wall:nanoseconds" => %w[self_ns time] }.each do |type, (field, view)|
      assert_equal reported(field, view:), @server.total(type), type
    end
    assert_equal [500, 300], [stored("Session"), stored("Session", LIVE_OBJECTS)]
  end

  def test_native_memory_is_a_profile_of_its_own
    record('require "zlib"; $kept = Array.new(200) { Zlib::Deflate.new }', "--native=on")
    push_well("out.slot")

    assert_operator reported("bytes", view: :native), :>, 10_000_000
    assert_equal reported("bytes", view: :native), @server.total("native:native_space:bytes:space:bytes")
  end

  def test_go_reads_what_was_sent
    record(SESSIONS)
    push_well("out.slot")
    File.binwrite(path("sent.pb.gz"), @server.profiles.first.gzipped)
    text = succeed("go", "tool", "pprof", "-top", "-nodefraction=0", "-sample_index=alloc_objects", "sent.pb.gz").out

    assert_match(/ of #{reported("objects")} total/, text)
    assert_match(/^ *500 .* Session$/, text)
  end

  def test_cpu_time_is_process_cpu_and_a_recording_of_nothing_else_has_its_pauses
    record_as("cpu.slot", "stop = Time.now + 0.2\nnil until Time.now > stop", "--time=cpu")
    record_as("gc.slot", "3.times { GC.start }", "--alloc=off")
    push_well(".")

    assert_equal reported("self_ns", "cpu.slot", view: :time),
                 @server.total("process_cpu:cpu:nanoseconds:cpu:nanoseconds")
    assert_equal reported("collections", "gc.slot", view: :gc), @server.total("gc:collections:count:collections:count")
  end

  def test_mono_is_sent_too
    record_mono("Leaks")
    push_well("out.slot")

    assert_equal [reported("objects"), reported("bytes")], [@server.total(OBJECTS), @server.total(BYTES)]
  end

  def test_each_process_has_a_series_of_its_own_with_the_tags
    pids = record(<<~RUBY).out.split
      class Session; end
      puts $$, Process.wait(fork { 70.times { Session.new } })
      5.times { Session.new }
    RUBY
    push_well(".", "--service=shop", "--tag=env=a=b, \"c\"", "--tag", "zone=é")
    tags = { service_name: "shop", hostname: Socket.gethostname, env: "a=b, \"c\"", zone: "é" }

    assert_equal([5, 70], pids.map { stored("Session", pid: _1, **tags) })
  end

  def test_the_service_is_named_for_the_program_and_the_host_can_be_given
    record(SESSIONS)
    push_well("out.slot", "--tag=hostname=web-1")

    assert_equal 500, stored("Session", service_name: "main.rb", hostname: "web-1")
  end

  def test_the_programs_labels_keep_their_keys_unless_those_are_taken
    record(<<~RUBY)
      require #{File.join(LIB, "slotlight").dump}
      class Session; end
      Slotlight.label(endpoint: "users#show", plan: "a, b=c") { 30.times { Session.new } }
      Slotlight.label(pid: 1, env: "x", __name__: "y", "2fa": true, none: "") { 7.times { Session.new } }
      Slotlight.label(("a".."i").to_h { [_1, 1] }) { 4.times { Session.new } }
    RUBY

    assert_match(/warning: out.slot: .*other labels/, push_well("out.slot", "--tag=env=prod"))
    assert_equal 30, stored("Session", endpoint: "users#show", plan: "a, b=c")
    assert_equal 7, stored("Session", label_pid: "1", label_env: "x", label___name__: "y", label_2fa: "true")
    assert_equal 4, stored("Session", label: "(other labels)")
  end

  def test_the_most_tags_and_labels_fit_a_series
    record("require #{File.join(LIB, "slotlight").dump}\nSlotlight.label(('a'..'h').to_h { [_1, 1] }) " \
           "{ 50_000.times { Object.new } }\nGC.start\nexit!(0)", "--alloc=sampled")
    push_well("out.slot", *(1..14).map { "--tag=t#{_1}=x" })

    assert_operator stored("Object", h: "1", t14: "x"), :>, 0
  end

  def test_many_classes_and_stacks_are_split_within_the_limits_and_no_part_passes_for_a_repeat
    record(<<~RUBY)
      classes = Array.new(2000) { Object.const_set("C\#{_1}\#{"x" * 1200}", Class.new) }
      eval("classes.each { |c|\\n\#{"c.new\\n" * 12} }")
    RUBY
    push_well("out.slot")

    assert_operator @server.profiles.size, :>=, 3
    assert_equal [reported("objects"), reported("bytes")], [@server.total(OBJECTS), @server.total(BYTES)]
  end

  def test_many_small_samples_are_split_by_their_number
    record("eval(\"Object.new\\n\" * 17_000)")
    push_well("out.slot")

    assert_equal 16_000, @server.profiles.first.samples.size
    assert_equal reported("objects"), @server.total(OBJECTS)
  end

  def test_estimates_and_warnings_are_passed_on
    record("def down(n) = n.zero? ? 99_000.times { Object.new } : down(n - 1)\ndown(1100)\nexit!(0)", "--alloc=sampled")
    said = push_well("out.slot")

    [*report["warnings"].map { _1[/.*?\)/] }, "are estimates", "first 1000 frames"].each do |text|
      assert_includes said, text
      assert_includes @server.profiles.first.comments.join, text
    end
    assert_equal reported("objects"), @server.total(OBJECTS, estimated: "true", incomplete: "true")
  end
end
