# finds: gvl
# options: --time wall
# Eight threads compute, so each waits for the GVL for seven eighths of its time.
def resize(image) = (1..20_000).sum { (_1 * image) % 255 }

Array.new(8) { Thread.new { 220.times { resize(_1) } } }.each(&:join)
