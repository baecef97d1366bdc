# finds: nothing
# A preloading parent replaces its two workers three times. Each worker warms a small cache, and then is flat.
require "json"
require_relative "../../work"

TRANSLATIONS = (0...120_000).to_h { [_1, "phrase #{_1}"] }
TEMPLATES = {}

def template(id) = TEMPLATES[id] ||= "template #{id} ".ljust(500, "-")

def respond(number) = JSON.generate([template(number % 3000), *Array.new(20) { TRANSLATIONS[number + _1].upcase }])

def start_worker = fork { 12_000.times { compute(respond(_1).size) } }

2.times { start_worker }
6.times do
  Process.wait
  start_worker
end
Process.waitall
