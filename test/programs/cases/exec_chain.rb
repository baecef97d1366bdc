# expect: PreExecItem allocated=4000
# Busy children and then the main process exec a shell: no timer or pending signal may kill the new image, and
# data must be saved though at_exit never runs.
class PreExecItem; end
BUSY = "i=0; while [ $i -lt 10000 ]; do i=$((i+1)); done".freeze
$kept = Array.new(4000) { PreExecItem.new }
8.times do |n|
  pid = fork do
    (100_000 + (n * 13_000)).times {}
    exec "/bin/sh", "-c", BUSY
  end
  status = Process.wait2(pid).last
  abort "exec'd child died: #{status.inspect}" unless status.success?
end
begin
  exec "/no/such/program"
rescue Errno::ENOENT
  500_000.times {}
end
exec "/bin/sh", "-c", "#{BUSY}; #{BUSY}; #{BUSY}; echo ok"
