# frozen_string_literal: true

require "socket"
require_relative "../ruby/control_helper"

class CtlTest < SlotlightTest
  include ControlHelper

  NOBODY = 65_534

  def test_run_idle_records_nothing_until_told_and_lends_its_options
    program = converse(COMMAND, "run", "--idle", "-o", "out.slot", "--alloc", "sampled", "--", RUBY,
                       write("main.rb", "$stdout.sync = true\n#{OBEDIENT}"))

    assert_equal [{ "pid" => program.pid, "runtime" => "ruby #{RUBY_VERSION}", "state" => "idle", "alloc" => nil,
                    "time" => nil, "file" => nil, "error" => nil }], statuses(@launched)
    assert_empty recordings
    2.times { %w[start stop].each { |verb| ctl(@launched, verb) } }
    program.input.close

    assert_predicate finish(@launched), :success?
    assert_equal ["out-#{program.pid}.slot", "out.slot"], recordings
    assert report["estimated"]
  end

  def test_run_idle_that_is_never_told_says_nothing
    assert_empty succeed(COMMAND, "run", "--idle", "--", RUBY, "-e", "1").err
    assert_empty recordings
  end

  def test_relative_and_default_paths_are_the_callers
    program = idle_ruby
    FileUtils.mkdir(path("caller"))
    succeed("env", "-C", "caller", COMMAND, "ctl", program.pid.to_s, "start", "--report", "report.txt")
    ctl(program.pid, "stop")

    assert_equal ["report.txt", "slotlight-#{program.pid}.slot"], Dir.children(path("caller")).sort
  end

  def test_an_odd_path_stays_text
    program = idle_ruby
    name = "a\"\\\e[2J\nb.slot"

    assert_match(/\A[^\e\n]*\n\z/, ctl(program.pid, "start", "-o", name))
    assert_equal path(name), statuses(program.pid).dig(0, "file")
  end

  def test_a_process_that_has_ended_is_not_said_to_lack_slotlight
    program = idle_ruby
    program.input.close
    wait_until { File.read("/proc/#{program.pid}/status").match?(/^State:\tZ.*^Threads:\t1$/m) }

    assert_one_line(/process \d+ has ended/, refusal("ctl", program.pid, "status"))
  end

  def test_mistakes_get_one_line_and_the_program_none
    pid = idle_ruby.pid

    { %w[restart] => /start, stop, snapshot or status/, %w[start --alloc most] => /--alloc must be/,
      %w[stop --alloc light] => /stop takes no --alloc/, %w[start -o main.rb/a.slot] => /Not a directory/,
      %w[start -o main.rb] => /cannot write .*main.rb/, %w[stop] => /no recording to stop/,
      %w[status --timeout 0] => /--timeout must be/, [] => /name a pid/ }.each do |arguments, complaint|
      assert_one_line complaint, refusal("ctl", pid, *arguments)
    end
    ctl(pid, "start")

    assert_one_line(/already recording/, refusal("ctl", pid, "start"))
    assert_empty program_errors
  end

  def test_a_variable_switches_control_off_and_a_dead_process_leaves_no_socket
    assert_one_line(/does not listen/, refusal("ctl", idle_ruby(env: { "SLOTLIGHT_CONTROL" => "off" }).pid, "status"))
    program = idle_ruby
    program.ask("fork { sleep }")
    Process.kill(:KILL, program.pid)
    finish(program.pid)

    assert_nil socket_name(program.pid)
    assert_one_line(/there is no process/, refusal("ctl", program.pid, "status"))
  end

  def test_a_request_to_a_stopped_process_does_not_fire_when_it_goes_on
    program = idle_ruby
    Process.kill(:STOP, program.pid)
    Process.wait(program.pid, Process::WUNTRACED)

    assert_one_line(/withdrawn/, refusal("ctl", program.pid, "start", "--timeout", 1))
    Process.kill(:CONT, program.pid)
    ctl(program.pid, "snapshot", "-o", "later.slot")

    assert_equal ["later.slot"], recordings
  end

  def test_a_socket_that_only_has_a_processs_name_is_not_believed
    pid = idle_ruby(env: { "SLOTLIGHT_CONTROL" => "off" }).pid
    Socket.open(:UNIX, :SEQPACKET) do |socket|
      socket.bind(Socket.sockaddr_un("\0slotlight/#{pid}/0"))
      socket.listen(8)

      assert_one_line(/does not listen/, refusal("ctl", pid, "status"))
    end
  end

  def test_broken_messages_are_refused_and_the_process_goes_on
    pid = idle_ruby.pid

    ["x", "slotlight 1\0", "slotlight 1\0start", "slotlight 1\0start\0odd\0", "slotlight 2\0stop\0",
     "slotlight 1\0done\0", "slotlight 1\0status\0#{"a\0b\0" * 99}", "\0" * 20_000].each do |message|
      assert_match(/did not understand/, answer_to(message, pid))
    end
    assert_equal "idle", statuses(pid).dig(0, "state")
  end

  def test_a_process_that_has_dropped_its_privileges_answers_only_its_new_user
    skip "changing users takes root" unless Process.uid.zero?
    program = idle_ruby
    program.ask("Process::Sys.setuid(#{NOBODY})")

    assert_one_line(/only its own user/, refusal("ctl", program.pid, "status"))
    assert_match(/only its own user/, answer_to("slotlight 1\0status\0", program.pid))
    FileUtils.install(COMMAND, path("slotlight"), mode: 0o755)
    File.chmod(0o777, @dir)
    succeed(path("slotlight"), "ctl", program.pid.to_s, "start", "-o", "out.slot", uid: NOBODY)

    assert_equal NOBODY, File.stat(path("out.slot")).uid
  end

  private

  def socket_name(pid) = File.binread("/proc/net/unix")[%r{ @(slotlight/#{pid}/\h+)}, 1]

  def answer_to(message, pid)
    Socket.open(:UNIX, :SEQPACKET) do |socket|
      socket.connect(Socket.sockaddr_un("\0#{socket_name(pid)}"))
      begin
        socket.send(message, 0)
        socket.recv(4096)
      rescue Errno::EPIPE, Errno::ECONNRESET
        socket.recv(4096)
      end
    end
  end
end
