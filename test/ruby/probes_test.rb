# frozen_string_literal: true

require_relative "probes_helper"

class ProbesTest < SlotlightTest
  include Tracers

  WORK = <<~RUBY
    class Item; end
    def work
      300.times { Item.new }
      200.times { |number| "item " * number }
      100.times { |number| [number] }
      50.times { Time.now }
    end
  RUBY
  OBJECTS = { %w[Item main.rb 3] => 300, %w[Array main.rb 5] => 100, %w[String main.rb 4] => 400,
              %w[Time main.rb 6] => 50 }.freeze
  SERVE = "$stdout.sync = true\nputs $$\nwhile gets\n  work\n  puts\nend\n"
  PROBES = [COMMAND, "run", "--probes", "--"].freeze

  JITS.each do |jit|
    define_method("test_gdb_sees_every_object_from_the_start#{"_under_yjit" if jit.any?}") do
      events = gdb_events({ object__allocate: "%s %s %d" }, RUBY, *jit, write("main.rb", "#{WORK}work"),
                          launcher: PROBES)

      assert_equal OBJECTS, events.map { _1.split.drop(1) }.tally.slice(*OBJECTS.keys)
      assert_includes events, "object__allocate (VM iseq) <unknown> 0"
      assert_empty recordings
    end
  end

  def test_gdb_sees_collections_and_threads
    source = <<~RUBY
      GC.disable
      require "slotlight/probes"
      3.times { GC.start }
      2.times { GC.start(full_mark: false) }
      Thread.new { Thread.current.name = "worker"; File.write("id", Thread.current.native_thread_id) }.join
    RUBY
    probes = { gc__begin: "%d", gc__mark__end: "%d", gc__end: "%d", thread__start: "%s %d", thread__stop: "%s %d" }
    events = gdb_events(probes, RUBY, "-I#{LIB}", write("main.rb", source))
    id = File.read(path("id"))

    assert_equal [*[1, 1, 1, 0, 0].product(%w[gc__begin gc__mark__end gc__end]).map { _1.reverse.join(" ") },
                  "thread__start <unknown> #{id}", "thread__stop worker #{id}"], events
  end

  def test_bpftrace_comes_and_goes_beside_a_recording
    converse(*run_command, RUBY, write("main.rb", WORK + SERVE)) do |ask, pid|
      2.times do
        assert_equal OBJECTS, objects_while(pid, &ask)
        ask.call
      end
    end

    assert_equal 4 * 300, objects_of("Item")
    assert_empty flaws
  end

  def test_bpftrace_attaches_to_a_forked_worker
    converse(*PROBES, RUBY, write("main.rb", "#{WORK}Process.wait(fork do\n#{SERVE}end)")) do |ask, pid|
      assert_equal OBJECTS, objects_while(pid, &ask)
    end
  end

  # The copy is what keeps a tracer that names a file, and no pid, to this test's process.
  def test_bpftrace_that_waits_for_the_process_misses_nothing
    FileUtils.cp_r(LIB, path("lib"))
    extension = path("lib/#{EXTENSION}")
    maps = bpftrace(write_script(COUNT_OBJECTS.sub("*", extension))) do
      succeed(RUBY, "-Ilib", "-rslotlight/probes", write("main.rb", "#{WORK}work"))
    end

    assert_equal OBJECTS, objects_in(maps)
  end

  def test_the_ready_scripts_rank_sites_and_time_pauses
    source = "#{WORK}GC.disable\n#{SERVE.sub("  work\n", "  work\n  7.times { GC.start }\n")}"
    converse(*PROBES, RUBY, write("main.rb", source)) do |ask, pid|
      ask.call

      assert_equal 400, bpftrace("#{SCRIPTS}/allocation-sites.bt", "-p", pid.chomp, &ask).dig("@objects", "main.rb,4")
      assert_equal 7, bpftrace("#{SCRIPTS}/gc-pauses.bt", "-p", pid.chomp, &ask).dig("@pauses", "count")
    end
  end

  def test_probes_alone_record_nothing_and_an_option_of_a_recording_asks_for_one
    assert_empty record(WORK, "--probes").err
    assert_empty recordings
    record("#{WORK}work", "--probes", "--alloc=exact")

    assert_equal 300, objects_of("Item")
  end

  private

  def objects_while(pid, &) = objects_in(bpftrace("-p", pid.chomp, write_script(COUNT_OBJECTS), &))

  def objects_in(maps) = maps.fetch("@objects").transform_keys { _1.split(",") }.slice(*OBJECTS.keys)
end
