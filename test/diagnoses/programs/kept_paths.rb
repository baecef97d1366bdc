# finds: nothing
# As many Files as in kept_files.rb, but the table keeps only their paths. Strings grow old, and minor GCs skip them.
def describe = File.open(File::NULL, &:path)

ENTRIES = Array.new(100_000) { describe }

def respond(number) = Array.new(20) { "cell #{number + _1}" }.join

100_000.times { respond(_1) }
