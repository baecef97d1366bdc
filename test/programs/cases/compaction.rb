# expect: MovedCell allocated=60000 live=3000
# Tracked objects are moved by GC.compact and auto-compaction and half the survivors die after moving, which
# breaks tables keyed by address.
class MovedCell
  attr_reader :tag

  def initialize(tag) = @tag = tag
end

def fragment(round)
  all = Array.new(20_000) { |i| MovedCell.new((round * 20_000) + i) }
  all.each { |cell| $kept << cell if (cell.tag % 10).zero? }
  all.clear
end
$kept = []
moved = 0
GC.auto_compact = true
3.times do |round|
  Thread.new { fragment(round) }.join
  moved += GC.compact[:moved].fetch(:T_OBJECT, 0)
end
Thread.new { $kept.select! { |cell| (cell.tag % 20).zero? } }.join
GC.start
warn "note: no object moved, so this run proves nothing about compaction" if moved.zero?
abort "survivors damaged" unless $kept.map(&:tag) == (0...60_000).step(20).to_a
puts "ok"
