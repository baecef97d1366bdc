# frozen_string_literal: true

require_relative "test_helper"

class ApiTest < SlotlightTest
  def test_an_empty_block_records_nothing
    run_with_api('Slotlight.record(output: "out.slot") { }')

    assert_equal 0, report.dig("total", "objects")
    assert_equal [true], completeness
    assert_equal 0o600, File.stat(path("out.slot")).mode & 0o777
  end

  def test_record_returns_the_value_and_its_temporaries_are_not_live
    result = run_with_api(<<~RUBY)
      class Item; end
      Item.new
      p(Slotlight.record(output: "out.slot") { local = Array.new(1000) { Item.new }; Item.new; $kept = Item.new; local.size })
      Item.new
    RUBY

    assert_equal "1000\n", result.out
    assert_equal 1002, objects_of("Item")
    assert_equal 1, objects_of("Item", view: :live)
  end

  def test_record_stops_on_raise_throw_and_break
    run_with_api(<<~RUBY)
      (Slotlight.record(output: "raise.slot") { raise "planned" }) rescue $!.message == "planned" or abort
      catch(:out) { Slotlight.record(output: "throw.slot") { throw :out } }
      Slotlight.record(output: "break.slot") { break }
      exit!(0)
    RUBY

    assert_equal [true] * 3, completeness(*recordings)
  end

  def test_start_and_stop_can_be_repeated_and_stop_names_the_file
    result = run_with_api(<<~RUBY)
      require "pathname"
      class Item; end
      [3, 5].each { |count| Slotlight.start(output: Pathname("out.slot")) and count.times { Item.new } and puts Slotlight.stop }
      2.times { Slotlight.start and Slotlight.stop }
      p Slotlight.stop, $$
    RUBY
    *lines, pid = result.out.lines(chomp: true)

    assert_equal [path("out.slot"), path("out.slot"), "nil"], lines
    assert_equal 5, objects_of("Item")
    assert_equal ["out.slot", "slotlight-#{pid}-2.slot", "slotlight-#{pid}.slot"], recordings
  end

  def test_a_second_start_is_an_error_that_leaves_the_first_running
    result = run_with_api(<<~RUBY)
      class Item; end
      Slotlight.record(output: "out.slot") do
        [-> { Slotlight.start(output: "second.slot") }, -> { Slotlight.record { abort } }].each do |again|
          again.call
        rescue Slotlight::Error => e
          puts e.message
          Item.new
        end
      end
    RUBY

    assert_equal ["Slotlight is already recording to #{path("out.slot")}; stop that recording first\n"] * 2,
                 result.out.lines
    assert_equal ["out.slot"], recordings
    assert_equal 2, objects_of("Item")
  end

  def test_bad_options_are_argument_errors
    result = run_with_api(<<~RUBY)
      [{ alloc: :some }, { outptu: "x" }, { max_stacks: -1 }].each { |options| Slotlight.start(**options) rescue puts $!.inspect }
    RUBY

    assert_equal <<~TEXT, result.out
      #<ArgumentError: alloc must be exact, sampled, light or off, not "some">
      #<ArgumentError: unknown option "outptu">
      #<ArgumentError: max_stacks must be a number from 100 to 100000000, not "-1">
    TEXT
    assert_empty recordings
  end

  def test_a_recording_that_is_never_stopped_covers_older_at_exit_handlers
    run_with_api(<<~RUBY)
      class Item; end
      at_exit { $kept = Thread.new { Array.new(500) { Item.new }.first(20).dup << 1 }.value }
      Slotlight.start(output: "out.slot")
    RUBY

    assert_equal [500, 20], [objects_of("Item"), objects_of("Item", view: :live)]
    assert_equal [true], completeness
    assert_empty flaws
  end

  def test_the_last_collection_leaves_a_disabled_gc_disabled
    assert_equal "true\n", run_with_api('GC.disable; Slotlight.record(output: "out.slot") { }; p GC.enable').out
  end

  def test_starting_during_an_incremental_collection_is_no_gap
    run_with_api(<<~RUBY)
      class Item; end
      $ballast = Array.new(300_000) { [] }
      Slotlight.record(output: "warm.slot") { }
      GC.start(immediate_mark: false, immediate_sweep: false)
      Slotlight.record(output: "out.slot") { 100_000.times { Item.new } }
    RUBY

    assert_equal 100_000, objects_of("Item")
    assert_empty flaws
  end

  def test_it_starts_and_stops_under_gc_stress
    run_with_api(<<~RUBY)
      class Item; end
      GC.stress = true
      Slotlight.record(output: "out.slot") { $kept = Array.new(3) { Item.new } }
      GC.stress = false
    RUBY

    assert_equal 3, objects_of("Item", view: :live)
  end

  def test_autostart_reads_the_environment_and_keeps_the_file_across_exec
    source = 'class Item; end; 7.times { Item.new }; exec(RbConfig.ruby, "-e", "class Item; end; Item.new")'
    succeed(RUBY, "-e", source,
            env: { "RUBYOPT" => "-I#{LIB} -rslotlight/autostart", "SLOTLIGHT_OUTPUT" => "out.slot" })

    assert_equal([7, 1], recordings.map { |file| objects_of("Item", file) })
  end

  def test_autostart_with_a_bad_variable_leaves_the_program_running
    result = succeed(RUBY, "-I#{LIB}", "-rslotlight/autostart", "-e", "puts 1", env: { "SLOTLIGHT_ALLOC" => "most" })

    assert_equal "1\n", result.out
    assert_one_line(/SLOTLIGHT_ALLOC must be exact, sampled, light or off, not "most"/, result.err)
  end

  def test_without_its_extension_the_api_runs_its_blocks_and_warns_once
    FileUtils.cp_r(LIB, path("lib"))
    FileUtils.rm_r(path("lib/slotlight/native"))
    result = succeed(RUBY, "-w", "-Ilib", "-rslotlight", "-e",
                     "p Slotlight.record { 1 }, Slotlight.start, Slotlight.stop")

    assert_equal "1\nfalse\nnil\n", result.out
    assert_one_line(/runs unprofiled: its extension is not built for ruby-#{VERSION}/, result.err)
  end

  def test_a_start_that_fails_can_be_tried_again
    result = run_with_api('p Slotlight.start(output: "main.rb/out.slot"), Slotlight.start(output: "out.slot")')

    assert_equal "false\ntrue\n", result.out
    assert_equal [true], completeness
  end

  def test_an_exception_from_outside_never_leaves_a_recording_running
    result = run_with_api(<<~RUBY)
      trap(:USR1) { ($armed = false; raise Interrupt) if $armed }
      sender = spawn("sh", "-c", "while kill -USR1 \#{$$}; do :; done", err: File::NULL)
      300.times do
        $armed = true
        Slotlight.record(output: "out.slot") { }
        $armed = false
      rescue Interrupt
        $armed = false
      end
      Process.kill(:KILL, sender)
      p Slotlight.stop
    RUBY

    assert_equal "nil\n", result.out
  end
end
