# frozen_string_literal: true

require "pty"
require_relative "test_helper"

# `slotlight run`: what passes through it, and which processes it follows.
class RunTest < SlotlightTest
  ITEMS = "class Item; end; Integer(ARGV[0]).times { Item.new }"

  def test_streams_and_the_exit_status_pass_through_and_the_summary_is_on_stderr
    result = execute(RUBY, "#{ROOT}/exe/slotlight", "run", "--", RUBY, "-e",
                     "print $stdin.read, $$; warn :oops; exit 7", input: "pid ")
    pid = result.out[/\Apid (\d+)\z/, 1]

    assert_equal 7, result.status.exitstatus
    assert_equal ["slotlight-#{pid}.slot"], recordings
    assert_match(/\Aoops\n\nslotlight: ruby -e, pid #{pid}, ruby #{RUBY_VERSION}.*^Allocated: /m, result.err)
  end

  def test_signals_reach_the_program_and_its_death_by_one_is_ours
    launcher, = record_in_background("trap(:USR1) { File.write('got', '') }\nputs :ready\nsleep")
    Process.kill(:USR1, launcher)
    wait_until { File.exist?(path("got")) }
    Process.kill(:TERM, launcher)

    assert_equal Signal.list["TERM"], finish(launcher).termsig
    assert_equal [true], completeness
  end

  def test_killing_the_launcher_kills_the_program
    launcher, = record_in_background("puts :ready\nsleep")
    Process.kill(:KILL, launcher)
    wait_until { !report.dig("processes", 0, "running") }

    assert_equal [false], completeness
  end

  def test_ctrl_c_arrives_once
    program = write("main.rb", <<~'RUBY')
      count = 0
      trap(:INT) { count += 1 }
      puts :ready
      sleep 0.05 while count.zero?
      sleep 0.3
      puts "got #{count}"
    RUBY
    env = { "SLOTLIGHT_RUBY_LIBRARY" => LIB }
    PTY.spawn(env, *run_command, RUBY, program, chdir: @dir) do |screen, keyboard, pid|
      @groups << pid
      screen.gets
      keyboard.write("\C-c")

      assert_match(/got 1/, screen.gets)
    end
  end

  def test_a_shell_script_gets_one_file_for_each_ruby
    write("items.rb", ITEMS)
    succeed(*run_command, "sh", "-c",
            '"$0" items.rb 1; mkdir away; cd away; "$0" ../items.rb 20; "$0" ../items.rb 300', RUBY)

    assert_equal 1, objects_of("Item")
    assert_equal [1, 20, 300], recordings.map { |file| objects_of("Item", file) }.sort
    assert_equal 321, objects_of("Item", *recordings)
  end

  def test_a_second_run_takes_the_name_of_the_first
    [5, 2].each { |count| succeed(*run_command, RUBY, "-e", ITEMS, count.to_s) }

    assert_equal ["out.slot"], recordings
    assert_equal 2, objects_of("Item")
  end

  def test_spawned_and_execed_rubies_are_followed_and_other_programs_leave_no_file
    write("items.rb", ITEMS)
    record(<<~RUBY)
      class Item; end
      Item.new
      system('true')
      `true`
      system(RbConfig.ruby, 'items.rb', '20')
      exec(RbConfig.ruby, 'items.rb', '300')
    RUBY

    assert_equal [1, 20, 300], recordings.map { |file| objects_of("Item", file) }.sort
    assert_warns(/replaced by exec/, *recordings)
  end

  def test_a_daemon_is_followed
    record("class Item; end\nItem.new\nProcess.daemon\n20.times { Item.new }")
    wait_until { recordings.size == 2 && File.size?(path(recordings.first)) && completeness(recordings.first).all? }

    assert_equal([20, 1], recordings.map { |file| objects_of("Item", file) })
  end

  def test_pid_is_replaced_in_every_process
    result = slotlight("run", "-q", "-o", "p$PID.slot", "--", RUBY, "-e", "puts $$, Process.wait(fork { })")
    parent, child = result.out.split.map(&:to_i)

    assert_equal ["p#{parent}.slot", "p#{child}.slot"].sort, recordings
    assert_equal [child, parent], report("p#{child}.slot")["processes"].first.values_at("pid", "ppid")
  end

  def test_bundle_exec_with_a_gemfile_that_does_not_list_slotlight
    write("Gemfile", 'gem "rake"')
    write("Rakefile", "class Item; end\ntask(:default) { 9.times { Item.new } }")
    succeed(*run_command, RUBY, "-S", "bundle", "exec", "rake",
            env: { "PATH" => "#{File.dirname(RUBY)}:#{ENV.fetch("PATH")}" })

    assert_equal 9, objects_of("Item", *recordings)
  end

  def test_nothing_is_loaded_or_activated_but_slotlight
    source = "puts $LOADED_FEATURES, $LOAD_PATH, (Gem.loaded_specs.keys if defined?(Gem))"
    extra = record(source).out.lines - succeed(RUBY, "main.rb").out.lines

    assert_empty extra.grep_v(/\A#{Regexp.escape(LIB)}/)
    refute_empty extra
    assert_empty record(source, ruby: ["-w", "--disable-gems"]).err
  end

  def test_tests_that_run_from_an_older_at_exit_are_recorded
    write("main.rb", "class Item; end\nclass ItemTest < Minitest::Test; def test_it = assert($kept = Item.new); end")
    succeed(*run_command, RUBY, "-rminitest/autorun", "main.rb")

    assert_equal 1, objects_of("Item", view: :live)
  end

  def test_a_ruby_without_an_extension_runs_on_with_one_line
    FileUtils.cp_r(LIB, path("lib"))
    FileUtils.rm_r(path("lib/slotlight/native"))
    result = slotlight("run", "--", RUBY, "-e", "puts 1", env: { "SLOTLIGHT_RUBY_LIBRARY" => path("lib") })

    assert_equal ["1\n", 0], [result.out, result.status.exitstatus]
    assert_one_line(/this Ruby runs unprofiled/, result.err)
  end

  def test_it_says_why_nothing_was_recorded
    assert_one_line(/nothing was recorded: the command ran no Ruby/, slotlight("run", "--", "true").err)
    assert_one_line(/without RUBYOPT/, slotlight("run", "-q", "env", "-i", RUBY, "-e", "").err)
    assert_one_line(/has no Ruby adapter/,
                    slotlight("run", RUBY, "-e", "", env: { "SLOTLIGHT_RUBY_LIBRARY" => nil }).err)
  end

  def test_a_command_that_cannot_run_exits_as_in_a_shell
    { "no-such-command" => 127, "./#{write("plain", "")}" => 126 }.each do |command, status|
      result = slotlight("run", "--", command)

      assert_equal status, result.status.exitstatus
      assert_one_line(/cannot run #{command}/, result.err)
    end
  end

  def test_bad_usage_gets_one_line_and_runs_nothing
    { [] => /name a command/, %w[--alloc=most ls] => /--alloc must be/, %w[--bogus ls] => /bad option --bogus/,
      %w[-o] => /a value must follow -o/ }.each do |arguments, cause|
      result = slotlight("run", *arguments)

      assert_equal ["", 2], [result.out, result.status.exitstatus]
      assert_one_line cause, result.err
    end
  end

  def test_a_signal_to_the_whole_group_arrives_once
    launcher, = record_in_background(<<~RUBY)
      count = 0
      trap(:TERM) { count += 1 }
      puts :ready
      sleep 0.05 while count.zero?
      sleep 0.5
      exit count
    RUBY
    Process.kill(:TERM, -launcher)

    assert_equal 1, finish(launcher).exitstatus
  end

  def test_a_program_that_is_stopped_and_continued_by_its_pid_finishes
    launcher, pid = record_in_background("puts $$\nsleep 0.02 until File.exist?('go')", err: File::NULL)
    Process.kill(:TSTP, pid.to_i)
    wait_until { File.read("/proc/#{pid.to_i}/status").match?(/^State:\s+T/) }
    write("go", "")
    Process.kill(:CONT, pid.to_i)

    assert_predicate finish(launcher), :success?
  end

  def test_output_ends_when_the_program_closes_it
    IO.pipe do |reader, writer|
      launch(*run_command, RUBY, "-e", "print :bye; STDOUT.reopen(File::NULL); sleep", out: writer)
      writer.close

      assert_equal "bye", Thread.new { reader.read }.join(PATIENCE)&.value
    end
  end

  def test_nothing_is_live_in_a_program_that_exec_replaced
    record("class Item; end\n$kept = Array.new(9) { Item.new }\nGC.start\nexec(RbConfig.ruby, '-e', '')")

    assert_equal [9, 0], [objects_of("Item", *recordings), objects_of("Item", *recordings, view: :live)]
  end
end
