# expect: DeepLeaf allocated=1000 live=1000
# Allocates and burns CPU up to 5000 frames deep, then survives a stack overflow; reports must render, mark
# truncation and keep recursive totals within 100%.
class DeepLeaf; end
$kept = []
def descend(depth)
  return descend(depth - 1) if depth.positive?

  200.times { $kept << DeepLeaf.new }
  1_000_000.times {}
end

def bottomless(depth)
  Object.new if (depth % 50).zero?
  bottomless(depth + 1)
end
[10, 150, 1100, 2500, 5000].each { |depth| descend(depth) }
overflows = 0
3.times do
  bottomless(0)
rescue SystemStackError
  overflows += 1
end
abort "overflow was not raised" unless overflows == 3
puts "ok"
