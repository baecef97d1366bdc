# Records RDoc at work while Ruby's own allocation tracer watches, and prints that tracer's figures by line.
require "json"
require "objspace"
require "slotlight"
require ARGV.fetch(0)

def render
  Workload::DOCS.first(150).map do |text|
    tree = RDoc::Markup.parse(text)
    [tree, tree.accept(RDoc::Markup::ToHtml.new(Workload::OPTIONS))]
  end
end

# Ruby moves a buffer that is to be shared to a new object: a frozen string or a hidden array. Its tracer charges that
# object's line, and does not know where the buffer came from.
def may_hold_moved_buffer?(line)
  return false if line.include?('"embedded":true')

  line.include?('"type":"STRING"') ? line.include?('"frozen":true') : line.match?(/"type":"ARRAY"(?!.*"class":)/)
end

# The dump has the VM's hidden objects too, which each_object leaves out.
def traced_objects
  ObjectSpace.dump_all(output: :string).b.each_line.filter_map do |line|
    place = line.match(/"file":"([^"]*)", "line":(\d+),.*"memsize":(\d+)/)
    ["#{place[1]}:#{place[2]}", [place[3].to_i, may_hold_moved_buffer?(line)]] if place
  end
end

def by_line = traced_objects.group_by(&:first).transform_values { |objects| yield objects.map(&:last) }

render
GC.start
GC.disable
Slotlight.start(output: "allocations.slot")
ObjectSpace.trace_object_allocations { render }
counts = by_line(&:size)
Slotlight.stop
GC.enable
ObjectSpace.trace_object_allocations_clear

ObjectSpace.trace_object_allocations do
  Slotlight.record(output: "live.slot") { $kept = Thread.new { render }.value }
  GC.disable
end
puts JSON.generate(counts:, live: by_line(&:itself))
