# frozen_string_literal: true

require_relative "files_helper"

class EarlierRunsTest < FilesTest
  def test_a_second_run_gets_the_name_and_the_first_is_kept_together
    run_program("Process.wait fork { items 20 }; items 1; rotate_until 'out.000002.slot'; kill", ROTATE,
                "--report=out.txt")
    first = contents("out*")
    run_program("items 300", "--report=out.txt")

    assert_equal %w[out.slot out.slot.earlier out.txt], Dir.glob("out*", base: @dir)
    assert_equal [300], [objects_of("Item", *recordings)]
    assert_equal([first], archives.map { contents("#{_1}/*") })
    assert_equal [21], archived_items
  end

  def test_five_runs_are_kept_and_a_killed_one_outlasts_those_that_finished
    run_program("items 1; kill")
    run_program("items 2; Process.wait fork { kill }")
    run_program("items 3; exec RbConfig.ruby, '-e', ''", "--report=out.txt")
    (4..9).each { run_program("items #{_1}", "--report=out.txt") }

    assert_equal [1, 2, 6, 7, 8], archived_items
  end

  def test_of_killed_runs_the_newest_are_kept_and_other_files_are_never_deleted
    2.times { run_program("items #{_1 + 1}; kill") }
    notes = write("#{archives.first}/notes.slot", "precious")
    (3..7).each { run_program("items #{_1}; kill") }

    assert_equal({ "notes.slot" => "precious" }, contents("#{File.dirname(notes)}/*"))
    assert_equal([2, 3, 4, 5, 6], archives.drop(1).map { objects_of("Item", "#{_1}/out.slot") })
  end

  def test_only_what_this_output_named_is_moved
    succeed(COMMAND, "run", "-q", "-o", "out-$PID.slot", RUBY, "-e", "")
    succeed(COMMAND, "run", "-q", "-o", "out-3.slot", RUBY, "-e", "")
    run_program("items 1")
    FileUtils.cp(path("out.slot"), path("out-1.slot"))
    write("out-2.slot", "notes")
    others = contents("out-*")
    run_program("items 2")

    assert_equal [4, others], [others.size, contents("out-*")]
  end

  def test_children_move_even_if_the_first_file_was_deleted
    run_program("Process.wait fork { items 20 }")
    File.delete(path("out.slot"))
    run_program("items 300")

    assert_equal [["out.slot"], [20]], [recordings, archived_items]
  end

  def test_a_file_that_is_only_named_like_a_recording_is_kept
    write("out.slot", "precious")
    run_program("items 1")

    assert_equal [1, { "out.slot" => "precious" }], [objects_of("Item"), contents("out.slot.earlier/*/*")]
  end

  def test_an_earlier_run_that_cannot_be_moved_is_kept
    write("out.slot.earlier", "precious")
    run_program("items 1")

    assert_one_line(/out.slot is kept.*Not a directory/, run_program("items 2").err)
    assert_equal([2, 1], recordings.map { objects_of("Item", _1) })
  end

  def test_a_link_goes_on_pointing_at_the_newest_program
    FileUtils.mkdir(path("volume"))
    File.symlink("volume/real.slot", path("out.slot"))
    run_program("items 1")
    run_program("items 2; become 'items 3'")

    assert_equal [true, 3], [File.symlink?(path("out.slot")), objects_of("Item")]
    assert_equal [1, 2, 3], Dir.glob("volume/**/*.slot", base: @dir).map { objects_of("Item", _1) }.sort
  end

  def test_a_run_that_is_still_going_keeps_its_name
    first, = record_in_background("#{PRELUDE}puts; wait_for 'go'; items 1")
    run_program("items 20")
    write("go", "")
    finish(first)

    assert_equal([20, 1], recordings.map { objects_of("Item", _1) })
    run_program("items 300")

    assert_equal [["out.slot"], [21]], [recordings, archived_items]
  end

  def test_a_worker_that_outlives_its_run_follows_it_with_its_pieces_and_children
    run_program(<<~RUBY, ROTATE)
      fork do
        items 1
        File.write("ready", "")
        wait_for "go"
        rotate_until "\#{Dir["out.slot.earlier/*"].first}/out-\#{$$}.000002.slot"
        Process.wait fork { items 20 }
        File.write("done", "")
      end
      wait_for "ready"
      kill
    RUBY
    run_program("items 300")
    write("go", "")
    wait_until { File.exist?(path("done")) }

    assert_equal [["out.slot"], 300, [21]], [recordings, objects_of("Item"), archived_items]
  end

  def test_the_summary_is_of_its_own_run_when_another_has_taken_the_name
    script = '"$1" "$2" && "$3" run -q -o out.slot "$1" -e ""'
    err = succeed(COMMAND, "run", "-o", "out.slot", "sh", "-c", script, "sh", RUBY, write("first.rb", ""), COMMAND).err

    assert_match(/first.rb, pid.*out.slot.earlier/m, err)
  end

  def test_a_report_that_is_finished_later_is_of_its_own_run
    execute(RUBY, "-I#{LIB}", "-rslotlight/autostart", write("first.rb", "Process.kill(:KILL, $$)"),
            env: { "SLOTLIGHT_OUTPUT" => "out.slot", "SLOTLIGHT_REPORT" => "out.txt" })
    run_program("", "--report=out.txt")
    succeed(COMMAND, "write-report", "#{archives.first}/out.txt")

    assert_match(/first.rb, pid/, File.read(path("#{archives.first}/out.txt")))
  end

  def test_reports_are_kept_also_when_the_recordings_stay_where_they_are
    ["kill", *(1..7).map { "exit #{_1}" }].each do |ending|
      execute(COMMAND, "run", "-q", "--report=out.txt", RUBY, *program("Process.wait fork { }; #{ending}"))
    end
    statuses = ["out.txt", *archives("out.txt").map { "#{_1}/out.txt" }].map { File.read(path(_1))[/status (\d+)/, 1] }

    assert_equal [%w[7 137 3 4 5 6], 2], [statuses, Dir.glob("out*.txt", base: @dir).size]
  end

  def test_the_api_and_autostart_keep_earlier_runs_too
    run_with_api("#{PRELUDE}[1, 2].each { |count| Slotlight.record(output: 'out.slot') { items count } }")
    succeed(RUBY, "-I#{LIB}", "-rslotlight/autostart", *program("items 3"), env: { "SLOTLIGHT_OUTPUT" => "out.slot" })

    assert_equal [3, [1, 2]], [objects_of("Item"), archived_items]
  end

  def test_the_cap_covers_earlier_runs_and_spares_the_killed_one
    run_program("items 1; kill")
    run_program("items 2")
    File.write(path("out.000001.slot"), File.binread(path("out.slot")) + ("." * 3_000_000))
    run_program("rotate_until 'out.000040.slot'", "--max-disk=2MB", ROTATE)

    assert_operator Dir.glob("#{@dir}/**/*.slot").sum { File.size(_1) }, :<=, 2_000_000
    assert_equal 1, objects_of("Item", "#{archives.first}/out.slot")
  end
end
