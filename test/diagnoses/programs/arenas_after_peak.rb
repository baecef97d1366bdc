# finds: peak Object#export
# The exports of arenas.rb, all at once. As much is left free in the arenas, but fewer of them would keep it too.
RECEIPTS = []

def export(ready, gate)
  lines = Array.new(10_000) { "x" * 3000 }
  RECEIPTS << lines.pop
  ready << true
  gate.pop
  lines.each(&:clear)
end

1_000_000.times { "line #{_1}" }
ready = Queue.new
gate = Queue.new
workers = Array.new(6) { Thread.new { export(ready, gate) } }
6.times { ready.pop }
GC.start
gate.close
workers.each(&:join)
GC.start
3_000_000.times { "line #{_1}" }
