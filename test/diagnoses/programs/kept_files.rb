# finds: write_barrier Object#describe
# A table keeps a closed File for each entry. A File has no write barrier, so each minor GC marks them all again.
def describe = File.open(File::NULL, &:itself)

ENTRIES = Array.new(100_000) { [describe, "note"] }.map(&:first)

def respond(number) = String.new(capacity: 500_000) << number.to_s

12_000.times { respond(_1) }
