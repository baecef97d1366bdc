# A page ends in the middle of a tag. The HTML5 parser loses that tag's name.
gem "nokogiri", ARGV.fetch(0)
require "nokogiri"

PAGE = "<p>Hello</p><#{"x" * 3999} class=\"cut".freeze

def scrape = Nokogiri::HTML5.parse(PAGE).text

10_000.times { scrape }
