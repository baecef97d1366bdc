# frozen_string_literal: true

require "shellwords"
require_relative "../ruby/control_helper"

class TopTest < SlotlightTest
  include ControlHelper

  # The words of a row.
  RATE = 0
  TOTAL = 3
  LIVE = 4

  def teardown
    tmux("kill-server") if File.exist?(path("tmux"))
    super
  end

  def test_one_frame_of_a_file_has_its_counts
    record("class Widget; end\nKEPT = Array.new(1200) { Widget.new }\n3000.times { Widget.new }\n3.times { GC.start }")
    frame = succeed(COMMAND, "top", "out.slot", "--by", "class").out

    assert_equal 4200, figure(frame, "Widget", TOTAL)
    assert_in_delta 1200, figure(frame, "Widget", LIVE), 2
    assert_match(/\(ended\)/, frame)
    assert_operator frame[/(\d+) major/, 1].to_i, :>=, 3
  end

  def test_frames_follow_a_file_through_its_rotations_and_end_with_it
    program = recording_ruby("--rotate-time", "1s")
    top = launch(COMMAND, "top", "out.slot", "--by", "class", "--top", "0", "--delay", "3", out: path("frames"))
    wait_until { File.size?(path("frames")) }
    made = 0
    wait_until { program.ask("make(100); GC.start; sleep 0.2") && (made += 100) && recordings.size > 4 }
    ctl(program.pid, "stop")

    assert_predicate finish(top), :success?
    assert_equal made, figure(frames.last, "Widget", TOTAL)
  end

  def test_a_folder_is_watched_as_its_files_come_and_rotate
    program = recording_ruby("--rotate-time", "1s")
    make_until(program) { recordings.size > 1 }
    top = launch(COMMAND, "top", ".", "out.slot", "--by", "class", "--top", "0", out: path("frames"))
    wait_until { File.size?(path("frames")) }
    program.ask("Process.wait(fork { make(7) })")
    FileUtils.cp(path("out.000001.slot"), path("copy"))
    File.rename(path("copy"), path("copy.slot"))
    make_until(program) { recordings.size > 6 }
    ctl(program.pid, "stop")

    assert_predicate finish(top), :success?
    assert_equal @made + 7, figure(frames.last, "Widget", TOTAL)
    assert_equal @made + 7, figure(once("."), "Widget", TOTAL)
  end

  def test_nothing_is_alive_in_a_process_that_has_ended_beside_one_that_runs
    program = recording_ruby
    program.ask("Process.wait(fork { make(900) }); make(50); GC.start")
    launch(COMMAND, "top", ".", "--by", "class", "--top", "0", out: path("frames"))
    wait_until { frames.size > 1 }

    assert_equal([950, 50], [TOTAL, LIVE].map { figure(frames.first, "Widget", _1) })
  end

  def test_filters_narrow_a_frame_as_they_do_a_report
    record(<<~RUBY)
      class Widget; end
      Process.wait(fork { 5.times { Widget.new } })
      Slotlight.label(job: "a") { 300.times { Widget.new } }
      Thread.new { Thread.current.name = "w"; 20.times { Widget.new } }.join
    RUBY
    { %w[--label job=a] => 300, %w[--thread w] => 20, ["--pid", recordings.first[/\d+/]] => 5, %w[--match idge] => 325,
      %w[--class String] => nil, %w[--to 1d] => 325 }.each do |filter, count|
      frames = [once(".", *filter), succeed(COMMAND, "top", ".", "--by=class", "--top=0", *filter).out]

      assert_equal([count, count], frames.map { figure(_1, "Widget", TOTAL) }, filter.inspect)
    end
    assert_one_line(/--pid 1 is in none/, refusal("top", ".", "--pid", 1))
    assert_one_line(/after the end of the run/, refusal("top", ".", "--from", "1d"))
  end

  def test_a_rate_is_of_the_time_since_the_last_frame
    program = recording_ruby
    launch(COMMAND, "top", program.pid.to_s, "--by", "class", "--top", "0", out: path("frames"))
    wait_until { File.size?(path("frames")) }
    program.ask("make(5000)")
    wait_until { frames.count { |frame| figure(frame, "Widget", TOTAL) == 5000 } >= 2 }
    rates = frames.filter_map { |frame| figure(frame, "Widget", RATE) }

    assert_includes 1..5100, rates.sum
    assert_equal 0, rates.last
  end

  def test_a_parents_view_adds_up_its_workers_and_marks_estimates
    program = idle_ruby
    program.ask("r, w = IO.pipe; fork { w.puts; sleep }; r.gets")
    ctl(program.pid, "start", "--alloc", "sampled")
    program.ask("make(50_000)")
    frame = succeed(COMMAND, "top", program.pid.to_s, "--once", "--by", "class").out

    assert_match(/and 1 more \(estimated\)/, frame)
    assert_match(/\+-\d+%.* Widget$/, frame)
  end

  def test_what_cannot_be_shown_gets_one_line
    pid = idle_ruby.pid

    assert_one_line(/not recording; begin with: slotlight ctl #{pid} start/, refusal("top", pid))
    assert_one_line(/missing.slot: No such file/, refusal("top", "missing.slot"))
    assert_one_line(/main.rb/, refusal("top", "main.rb"))
    assert_one_line(/--by must be/, refusal("top", pid, "--by", "colour"))
  end

  def test_the_live_view_obeys_its_keys_escapes_names_and_restores_the_terminal
    program = recording_ruby
    program.ask('Slotlight.label(job: "a\e[2Jb") { make(700) }')
    %w[q C-c].each do |key|
      open_terminal(program.pid, key)
      wait_for_screen(/ 70\d .* main.rb:\d+$/)
      { "c" => / 700 .* Widget$/, "m" => /Object#make$/, "l" => /job=a\\x1B\[2Jb$/, "v" => /label, by live size/ }
        .each { |letter, sight| tmux("send-keys", letter) && wait_for_screen(sight) }
      tmux("resize-window", "-x", "30", "-y", "4")
      tmux("resize-window", "-x", "110", "-y", "24")
      tmux("send-keys", key)
      wait_for_screen(/restored/)

      refute_match(/objects/, tmux("capture-pane", "-p"))
    end
  end

  private

  def recording_ruby(*flags) = idle_ruby.tap { |program| ctl(program.pid, "start", "-o", "out.slot", *flags) }

  def once(*arguments) = succeed(COMMAND, "top", *arguments, "--once", "--by=class", "--top=0").out

  def make_until(program)
    wait_until { program.ask("make(100); GC.start; sleep 0.2") && (@made = @made.to_i + 100) && yield }
  end

  def frames = File.read(path("frames")).split("\n\n")

  def figure(frame, name, column) = frame[/^.* #{name}$/]&.then { |row| Integer(row.split[column].delete(",")) }

  def tmux(*arguments) = IO.popen(["tmux", "-S", path("tmux"), "-f", File::NULL, *arguments], err: File::NULL, &:read)

  def open_terminal(pid, name)
    script = write("terminal.sh", <<~SHELL)
      trap : INT
      before=$(stty -g)
      #{COMMAND.shellescape} top #{pid}
      [ "$before" = "$(stty -g)" ] && echo restored
      read -r line
    SHELL
    tmux("new-session", "-d", "-s", name, "-x", "110", "-y", "24", "-c", @dir, "sh", script)
  end

  def wait_for_screen(sight) = wait_until { tmux("capture-pane", "-p").match?(sight) }
end
