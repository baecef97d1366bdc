# finds: peak Object#build_archive
# line: archive << page
# A download is put together in one string, and given back before any GC can see it.
require_relative "../work"

def browse(pages) = pages.times { |number| "page #{number}".sum + compute(20).to_i }

def build_archive
  page = "." * 500_000
  archive = +""
  500.times { archive << page }
  archive.clear
end

browse(300_000)
build_archive
browse(300_000)
