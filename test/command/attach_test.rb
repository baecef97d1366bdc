# frozen_string_literal: true

require "pty"
require_relative "../ruby/attach_helper"

# Which processes `slotlight attach` takes, and what it says.
class AttachCommandTest < AttachTest
  SERVER = <<~RUBY.freeze
    WORKERS = Array.new(2) { fork { worker = Class.new; Object.const_set(:Job, worker); loop { Job.new; sleep 0.01 } } }
    at_exit { Process.kill(:KILL, *WORKERS) }
    #{OBEDIENT}
  RUBY

  def test_it_offers_a_masters_workers_and_leaves_them_alone
    master = plain_ruby(SERVER)
    workers = JSON.parse(master.ask("WORKERS"))
    attach(master.pid)

    assert_match(/workers \((#{workers.permutation.map { _1.join(" and ") }.join("|")})\); add --workers/, said)
    assert_equal [["out.slot"], [false, false]], [recordings, workers.map { loaded?(_1) }]
  end

  def test_it_takes_them_with_an_option_and_one_that_is_forked_meanwhile
    master = plain_ruby(SERVER)
    summary = attach(master.pid, "--workers", count: 3) do
      master.ask("WORKERS << fork { make(12); sleep }")
      wait_until { recordings.size == 4 && objects_of("Widget", *recordings) == 12 }
      wait_until { recordings.count { objects_of("Job", _1).positive? } == 2 }
    end

    assert_equal [true] * 4, completeness(*recordings)
    assert_equal(%w[idle] * 4, statuses(master.pid).map { _1["state"] })
    assert_match(/4 processes/, summary)
  end

  def test_a_process_that_has_slotlight_is_not_traced
    program = idle_ruby
    attach(program.pid, env: spying(die_at: 1)) { program.ask("make(8)") }
    ctl(program.pid, "start", "-o", "other.slot")

    assert_equal 8, objects_of("Widget")
    assert_one_line(/already recording to .*other\.slot/, refusal("attach", program.pid))
    assert_equal "recording", statuses(program.pid).dig(0, "state")
  end

  def test_a_terminal_gets_a_line_of_progress_until_ctrl_c
    program = plain_ruby
    PTY.spawn(COMMAND, "attach", program.pid.to_s, "--timeout=60", chdir: @dir) do |screen, keys, pid|
      assert_match(/\r\d+ s, [\d.]+ MB resident, from [\d.]+ MB; \z/, screen.gets("Ctrl-C").delete_suffix("Ctrl-C"))
      program.ask("make(3)")
      keys.write("\C-c")

      assert_includes screen.gets("Allocated:"), "pid #{program.pid}"
      assert_predicate Process.wait2(pid).last, :success?
    end
  end

  def test_top_offers_to_attach_and_does_only_when_asked
    program = plain_ruby("class Widget; end\nputs $$\nloop { Widget.new; sleep 0.001 }")

    assert_one_line(/slotlight top --attach #{program.pid}/, refusal("top", program.pid))
    refute loaded?(program.pid)
    assert_match(/Widget/, succeed(COMMAND, "top", program.pid.to_s, *%w[--attach --once --by class]).out)
    assert_equal ["idle", [true]], [statuses(program.pid).dig(0, "state"), completeness(*recordings)]
  end

  def test_bad_arguments_get_one_line
    assert_one_line(/name one pid/, refusal("attach"))
    assert_one_line(/--for must be a time/, refusal("attach", 2**22, "--for", "soon"))
    assert_one_line(/takes no --idle/, refusal("attach", 2**22, "--idle"))
    assert_one_line(/there is no process/, refusal("attach", (2**22) + 1))
  end

  def test_another_program_is_refused_and_its_ruby_is_named
    program = plain_ruby(through: ["sh", "-c", '"$@"; true', "sh"])

    assert_one_line(/process #{@launched} is not Ruby.* try #{program.pid}$/, refusal("attach", @launched))
  end

  def test_a_ruby_that_cannot_be_attached_to_is_not_touched
    spy = { env: spying(die_at: 1) }
    sealed = plain_ruby(env: { "SLOTLIGHT_CONTROL" => "off" })
    program = plain_ruby
    FileUtils.cp(COMMAND, path("alone"))

    assert_one_line(/control off/, slotlight("attach", sealed.pid.to_s, **spy).err)
    assert_one_line(/needs Slotlight's extension for ruby-#{VERSION}/,
                    execute(path("alone"), "attach", program.pid.to_s, **spy).err)
    Process.kill(:STOP, program.pid)
    wait_until { File.read("/proc/#{program.pid}/stat").include?(") T ") }

    assert_one_line(/is stopped.*kill -CONT/, slotlight("attach", program.pid.to_s, **spy).err)
  end

  def test_a_busy_thread_keeps_its_registers_whenever_the_tracer_dies
    kill_tracer_at_each_step("right = true; right &= CCalls.keeps_registers? until IO.select([$stdin], [], [], 0)
                              puts right && gets")
  end
end
