# finds: growth Object#dump_settings
# line: BUILDER.push
# objects: 300_000
# One YAML builder serves every request, and keeps each document. Nearly all that leaks is made by that library.
require "yaml"

BUILDER = Psych::Visitors::YAMLTree.create

def dump_settings(number) = BUILDER.push({ "user" => number, "languages" => %w[en de] })

def render(number) = Array.new(300) { "result #{number + _1}" }.join("\n")

20_000.times do |number|
  dump_settings(number)
  render(number)
end
