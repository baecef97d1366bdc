# finds: nothing
# The exports of arenas.rb, in one thread. Each reuses what the last one freed.
RECEIPTS = []

def export
  lines = Array.new(10_000) { "x" * 3000 }
  RECEIPTS << lines.pop if RECEIPTS.empty?
  lines.each(&:clear)
end

Thread.new do
  8.times do
    export
    300_000.times { "line #{_1}" }
  end
end.join
