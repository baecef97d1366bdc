# finds: nothing
# Each page of records takes the place of the one before, so memory rises and falls.
require_relative "../work"

def fetch_page(page) = Array.new(60_000) { |i| "record #{page}/#{i} " * 4 }

def process(records) = records.each { compute(_1.size * 2) }

16.times do |page|
  $page = fetch_page(page)
  process($page)
end
