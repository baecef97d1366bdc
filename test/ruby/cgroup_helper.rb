# frozen_string_literal: true

# Gives a test a cgroup of its own, inside the one that the tests run in.
module CgroupHelper
  def teardown
    super
    return unless @cgroup

    wait_until { File.readlines("#{@cgroup}/cgroup.procs").none? }
    wait_until { remove_cgroup }
  end

  private

  def own_cgroup
    lines = File.read("/proc/self/cgroup")
    old = lines[/^\d+:memory:(.*)/, 1]
    old ? "/sys/fs/cgroup/memory#{old}" : "/sys/fs/cgroup#{lines[/^0::(.*)/, 1]}"
  end

  def cgroup
    @cgroup ||= File.join(own_cgroup, File.basename(@dir)).tap { Dir.mkdir(_1) }
  rescue SystemCallError => e
    skip "no cgroup can be made here: #{e.message}"
  end

  def remove_cgroup
    Dir.rmdir(@cgroup)
  rescue Errno::EBUSY
    false
  end

  def find_file(*names) = names.map { "#{cgroup}/#{_1}" }.find { File.exist?(_1) }

  # The file of version 1 or of version 2.
  def file(*names) = find_file(*names) || skip("a new cgroup has no #{names.join(" or ")} here")

  def kills = Integer(File.read(file("memory.oom_control", "memory.events"))[/^oom_kill (\d+)/, 1])

  # The start of a command that runs the rest within a limit, with no swap.
  def in_cgroup(megabytes)
    skip "the tests' folder is in memory" if succeed("stat", "-f", "-c", "%T", ".").out == "tmpfs\n"
    File.write(file("memory.limit_in_bytes", "memory.max"), megabytes * 1_000_000)
    find_file("memory.swappiness", "memory.swap.max")&.then { File.write(_1, "0") }
    ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', cgroup]
  end
end
