# frozen_string_literal: true

require_relative "../ruby/attach_helper"

# Root attaches to another user's process, and to one in a container.
class AttachRootTest < AttachTest
  NOBODY = 65_534
  AS_NOBODY = ["setpriv", "--reuid=#{NOBODY}", "--regid=#{NOBODY}", "--clear-groups"].freeze
  # Its /var/tmp is its own, and Slotlight's files are out of its sight.
  CONTAINER = ["unshare", "--mount", "--pid", "--net", "--fork", "--kill-child", "--mount-proc", "sh", "-c",
               'mount -t tmpfs none /var/tmp && mount -t tmpfs none "$0" && exec "$@"', LIB].freeze

  def setup
    super
    skip "this takes root" unless Process.uid.zero?
    skip "this Ruby is not for all users" unless execute(*AS_NOBODY, RUBY, "-e", "").status.success?
    File.chmod(0o755, @dir)
  end

  def test_another_users_files_are_private_and_end_up_with_the_caller
    program = plain_ruby(through: AS_NOBODY)
    attach(program.pid) do
      program.ask("make(60)")

      assert_equal([[NOBODY, 0o700], [NOBODY, 0o600]], [private_folder, *Dir["#{private_folder}/*"]].map { rights(_1) })
    end

    assert_equal [60, [0, 0o600]], [objects_of("Widget"), rights(path("out.slot"))]
    refute_path_exists private_folder
    assert_ends_well program
  end

  def test_links_that_the_process_plants_are_not_followed
    write("secret.slot", "root's")
    program = plain_ruby(through: AS_NOBODY)
    attach(program.pid, "-o", "got/out.slot") do
      program.ask("File.symlink(#{path("secret.slot").dump}, '#{private_folder}/link.slot')
                   File.mkfifo('#{private_folder}/pipe.slot')".tr("\n", ";"))
    end
    FileUtils.rm_rf(private_folder)

    assert_equal ["out.slot"], Dir.children(path("got"))
  end

  def test_a_process_in_a_container_twice_and_in_top
    program, pid = contained_ruby(*AS_NOBODY)
    program.ask("make(20_000)")

    assert_match(/Object → KEPT → Array/, attach(pid, "--snapshot") { program.ask("make(7)") })
    attach(pid) { program.ask("make(9)") }

    assert_equal [7, 9], [objects_of("Widget"), objects_of("Widget", "out-2.slot")]
    assert_includes succeed(COMMAND, "top", pid.to_s, "--attach", "--once").out, "main.rb"
    assert_equal "[]", program.ask("Dir.children('/var/tmp')")
    assert_ends_well program
  end

  def test_a_folder_that_is_a_link_is_passed_over
    program, pid = contained_ruby
    program.ask("system('mount -t tmpfs none /var && ln -s #{@dir} /var/tmp', exception: true)")
    attach(pid)

    assert_match(%r{to its own /tmp/slotlight-}, said)
  end

  def test_a_user_without_the_right_gets_the_remedy
    program = plain_ruby
    FileUtils.install(COMMAND, path("slotlight"), mode: 0o755)

    assert_one_line(/another user's.*sudo.*CAP_SYS_PTRACE/,
                    execute(*AS_NOBODY, path("slotlight"), "attach", program.pid.to_s).err)
    assert_one_line(/--cap-add SYS_PTRACE/,
                    execute("setpriv", "--bounding-set=-sys_ptrace", COMMAND, "attach", program.pid.to_s).err)
    refute loaded?(program.pid)
  end

  private

  def private_folder = said[%r{its own (.*)/}, 1]

  def rights(file) = File.stat(file).then { [_1.uid, _1.mode & 0o777] }

  # Returns the program, and its pid on the host.
  def contained_ruby(*launcher)
    skip "this machine allows no namespaces" unless execute(*CONTAINER, "true").status.success?
    [plain_ruby(through: CONTAINER + launcher), File.read("/proc/#{@launched}/task/#{@launched}/children").to_i]
  end
end
