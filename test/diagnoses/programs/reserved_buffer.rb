# finds: nothing
# A string has room for 300 MB and uses a little of it, so the rest is never resident.
require_relative "../work"

def browse(pages) = pages.times { |number| "page #{number}".sum + compute(20).to_i }

def read_small_upload = (String.new(capacity: 300_000_000) << "a few bytes").clear

browse(300_000)
read_small_upload
browse(300_000)
