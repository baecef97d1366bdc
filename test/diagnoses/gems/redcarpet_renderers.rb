# Each comment gets a renderer of its own, whose C structure is never freed.
gem "redcarpet", ARGV.fetch(0)
require "redcarpet"

def renderer = Redcarpet::Render::HTML.new

200_000.times do |number|
  Redcarpet::Markdown.new(renderer).render("Comment *#{number}*")
end
