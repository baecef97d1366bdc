# frozen_string_literal: true

require_relative "files_helper"

class FileNamesTest < FilesTest
  def test_rotation_leaves_other_files_alone_and_its_pieces_are_still_found
    others = %w[n.000001.txt n.000001-2.txt n.txt.next].each { write(_1, "precious") }
    FileUtils.mkdir(path("n.000002.txt"))
    File.symlink("gone", path("n.000003.txt"))
    err = succeed(COMMAND, "run", ROTATE, "-o", "n.txt", RUBY, *program("items 7; rotate_until 'n.000004.txt'")).err

    assert_equal(["precious"] * 3, others.map { File.read(path(_1)) })
    assert_equal "gone", File.readlink(path("n.000003.txt"))
    assert_equal 7, objects_of("Item", *%w[n.000001-3.txt n.000002-2.txt n.000003-2.txt n.000004.txt n.txt])
    refute_match(/warning/, err)
  end

  def test_rotation_leaves_alone_a_file_that_has_taken_the_recordings_name
    pid = run_program(<<~RUBY, ROTATE).out
      File.rename("out.slot", "kept")
      File.write("out.slot", "precious")
      rotate_until "out-\#{$$}.slot"
      items 3
      print $$
    RUBY

    assert_equal ["precious", 3], [File.read(path("out.slot")), objects_of("Item", "out-#{pid}.slot")]
  end

  def test_the_name_belongs_to_the_last_program_of_an_exec_chain
    result = succeed(COMMAND, "run", "-o", "out.slot", "--report=out.txt", RUBY,
                     *program("print $$; $stdout.flush; items 1; become 'items 20; become %(items 300)'"))
    names = ["out-#{result.out}.slot", "out-#{result.out}-2.slot", "out.slot"]

    assert_equal([1, 20, 300], names.map { objects_of("Item", _1) })
    assert_equal names.map { path(_1) }, File.read(path("out.txt")).scan(/^Recording: (.*)/).flatten
    assert_match(/3 processes/, result.err)
    refute_match(/twice/, result.err)
  end

  def test_so_does_a_name_with_the_pid_and_each_program_keeps_its_pieces
    pid = succeed(COMMAND, "run", "-q", ROTATE, "-o", "p$PID.slot", RUBY, *program(<<~RUBY)).out
      items 1
      rotate_until "p\#{$$}.000002.slot"
      become "items 20; rotate_until 'p\#{$$}.000001.slot'; print $$"
    RUBY

    { "p#{pid}-2." => 1, "p#{pid}." => 20 }.each do |stem, count|
      files = recordings.select { _1.start_with?(stem) }

      assert_equal [count, []], [objects_of("Item", *files), report(*files)["warnings"].grep(/piece/)]
    end
  end

  def test_heap_finds_the_snapshot_of_a_program_under_bundle_exec
    write("Gemfile", "")
    succeed(*run_command("--snapshot"), RUBY, "-S", "bundle", "exec", RUBY, *program("$kept = Item.new"),
            env: { "PATH" => "#{File.dirname(RUBY)}:#{ENV.fetch("PATH")}" })

    assert_match(/\$kept/, succeed(COMMAND, "heap", "out.slot", "--why", "Item").out)
  end

  def test_missing_folders_are_made
    pid = succeed(COMMAND, "run", "-q", "-o", "a/$PID/out.slot", "--report=b/c/out.txt", RUBY,
                  *program("items 1; print $$")).out

    assert_equal 1, objects_of("Item", "a/#{pid}/out.slot")
    assert_match(/exit status 0/, File.read(path("b/c/out.txt")))
  end

  def test_with_no_room_there_is_one_true_message_and_no_file
    [0, 10, 30, 1000].each do |limit|
      said = IO.pipe do |reader, writer|
        launcher = launch(COMMAND, "run", "-o", "out.slot", RUBY, "-e", "", err: writer, rlimit_fsize: limit)
        writer.close

        assert_predicate finish(launcher), :success?
        reader.read
      end

      assert_one_line(/cannot write .*out.slot: File too large/, said)
      assert_empty Dir.children(@dir)
    end
  end
end
