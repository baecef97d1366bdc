# frozen_string_literal: true

require_relative "time_helper"

class TextReportTest < TimeTest
  WORKERS = <<~RUBY.freeze
    #{CLOCKS}
    module Jobs
      def self.run = spin(0.1)
    end
    2.times { Thread.new { Thread.current.name = "twin"; Jobs.run }.join }
    Process.wait fork { spin(0.05); exit 3 }
    exit 7
  RUBY

  def test_each_process_gets_a_file_and_each_thread_a_section
    execute(*run_command("--time=cpu", "--report=profile-$PID.txt"), RUBY, write("main.rb", WORKERS))

    assert_workers_reported
  end

  def test_it_needs_no_launcher
    execute(RUBY, "-I#{LIB}", "-rslotlight/autostart", write("main.rb", WORKERS),
            env: { "SLOTLIGHT_TIME" => "wall", "SLOTLIGHT_REPORT" => "profile-$PID.txt" })

    assert_workers_reported
  end

  def test_without_pid_in_the_name_no_process_overwrites_another_and_a_new_run_gets_the_name
    2.times { execute(*run_command("--time=cpu", "--report=profile.txt"), RUBY, write("main.rb", WORKERS)) }

    assert_match(/exit status 7/, texts["profile.txt"])
    assert_equal [3, 7], statuses.map(&:to_i).sort
  end

  def test_a_section_has_25_methods_unless_top_says_otherwise
    source = "#{CLOCKS}40.times { |i| eval(\"def m\#{i} = spin(0.01)\"); send(\"m\#{i}\") }"

    { [] => 25, ["--top=3"] => 3 }.each do |flags, rows|
      record(source, "--time=cpu", "--report=profile.txt", *flags)

      assert_equal rows, texts["profile.txt"].scan(/^ +[\d.]+% +[\d,]+ +[\d.]+%  \S/).size
    end
  end

  def test_every_way_to_end_is_reported
    { "raise 'no'" => "1", "at_exit { exit 4 }" => "4", "exit!(5)" => "5", "exec 'sh', '-c', 'exit 6'" => "6",
      "Process.kill(:TERM, $$); sleep" => "143 (signal 15, Terminated)",
      "Process.kill(:KILL, $$)" => "137 (signal 9, Killed)" }.each do |ending, status|
      execute(*run_command("--time=wall", "--report=profile.txt"), RUBY, "-e", ending)

      assert_equal [status], statuses, ending
    end
  end

  def test_a_parent_reports_for_children_that_could_not
    run_autostarted(<<~RUBY)
      Process.wait fork { sleep 0.3; exit! }
      Process.wait fork { Process.kill(:TERM, $$); sleep }
    RUBY

    assert_equal ["0", "143 (signal 15, Terminated)", "unknown"], statuses.sort
  end

  def test_a_killed_process_with_nobody_left_says_how_to_finish_its_report
    run_autostarted("sleep 0.7; Process.kill(:KILL, $$)")

    assert_match(/^Unfinished.*slotlight write-report/, texts.values.first)
    succeed(COMMAND, "write-report", texts.keys.first, "--signal=9")

    assert_equal ["137 (signal 9, Killed)"], statuses
    assert_match(/^Thread 1 /, texts.values.first)
  end

  def test_an_exec_keeps_both_programs_in_one_report
    write("second.rb", "#{CLOCKS}def second = spin(0.05)\nsecond")
    record("#{CLOCKS}def first = spin(0.3)\nfirst\nexec RbConfig.ruby, 'second.rb'", "--time=cpu",
           "--report=profile-$PID.txt")

    assert_equal 1, texts.size
    assert_match(/Object#first.*Object#second/m, texts.values.first)
  end

  def test_the_api_writes_it_at_stop_and_the_program_notices_no_child
    result = run_with_api(CLOCKS + <<~RUBY)
      trap("CHLD") { puts "a child ended" }
      Slotlight.record(time: :cpu, report: "profile.txt", output: "odd\\\\name\\n.slot") { spin(0.05) }
      puts File.read("profile.txt")[/exit status [a-z ]+/], Process.waitall.size, $?.inspect
    RUBY

    assert_equal "exit status not yet known\n0\nnil\n{}\n", result.out
  end

  def test_objects_are_summed_up_in_it_too
    record("class Item; end\nKEPT = Array.new(50_000) { Item.new }", "--report=profile.txt")

    assert_match(/^Allocated: .*Item.*--time cpu.*exit status 0/m, texts["profile.txt"])
  end

  def test_a_bad_path_costs_one_line_and_no_file
    write("notes.txt", "mine")

    { "notes.txt" => /is not a report/, "notes.txt/profile.txt" => /Not a directory/ }.each do |name, message|
      assert_one_line message, record("", "--time=cpu", "--report=#{name}").err
      assert_equal [true], completeness
    end
    assert_one_line(/not a file that --report began/, slotlight("write-report", "notes.txt").err)
    assert_equal "mine", File.read(path("notes.txt"))
  end

  private

  def texts = Dir.glob("profile*.txt", base: @dir).to_h { [_1, File.read(path(_1))] }

  def statuses = texts.values.map { _1[/^Process \d+: exit status (.*), run time [\d.]+ .?s\n\z/, 1] }

  def run_autostarted(source)
    execute(RUBY, "-I#{LIB}", "-rslotlight/autostart", write("main.rb", source),
            env: { "SLOTLIGHT_TIME" => "wall", "SLOTLIGHT_REPORT" => "profile-$PID.txt" })
  end

  def assert_workers_reported
    name, parent = texts.find { |_, text| text.include?("exit status 7") }
    sections = parent.split(/^(?=Thread )/).drop(1)

    assert_equal %w[3 7], statuses.sort
    assert_includes parent, "Process #{name[/\d+/]}:"
    assert_equal(%w[main twin twin], sections.map { _1[/\AThread \d \(tid \d+\): (.*)/, 1] })
    sections.drop(1).each do |section|
      assert_match(/^  [\d,]+ samples, mean [\d.]+ .s a sample, .*run time [\d.]+ .?s, finished$/, section)
      assert_match(/%  Jobs\.run$/, section)
    end
  end
end
