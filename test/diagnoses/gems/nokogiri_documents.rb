# Each feed is parsed, and with "all" its document is kept. Nearly all of a document is libxml2's memory.
require "nokogiri"
require_relative "../work"

FEED = "<feed>#{"<entry id='1'>News</entry>" * 200}</feed>".freeze
KEPT = ARGV.fetch(0) == "all" ? 10_000 : 40
DOCUMENTS = []

def import
  DOCUMENTS << Nokogiri::XML(FEED)
  DOCUMENTS.shift if DOCUMENTS.size > KEPT
end

800.times do |number|
  import
  10.times { small_request(number) }
end
