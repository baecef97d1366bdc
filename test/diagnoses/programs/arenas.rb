# finds: allocator
# Workers run one export each, one after the other. What an export needed stays free in its thread's arena, below the
# receipt that it made last.
RECEIPTS = []

def export
  lines = Array.new(10_000) { "x" * 3000 }
  RECEIPTS << lines.pop
  lines.each(&:clear)
end

finished = Queue.new
8.times do
  Thread.new do
    finished << export.size
    sleep
  end
  finished.pop
  300_000.times { "line #{_1}" }
end
1_000_000.times { "line #{_1}" }
