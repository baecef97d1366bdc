# Every way in which a frame can outlive its callers, move to the heap or be entered again.
$VERBOSE = nil
require "continuation"

class Item; end

RubyVM::InstructionSequence.compile(<<~RUBY, "tail.rb", "tail.rb", 1, tailcall_optimization: true).eval
  def count_down(left)
    Item.new
    return if left.zero?
    count_down(left - 1)
  end
RUBY

def escaped(&block) = [Item.new, block, binding]

def from_left(block) = block.call

def from_right(block) = [block.call, Item.new]

def retried
  tries = 0
  begin
    Item.new
    raise ArgumentError if (tries += 1) < 3
  rescue ArgumentError
    Item.new
    retry
  ensure
    Item.new
  end
end

def continued
  turns = 0
  again = from_left(proc { callcc { _1 } })
  from_right(proc { Item.new })
  again.call(again) if (turns += 1) < 3 # rubocop:disable Lint/UselessAssignment -- the continuation reads it
end

def swapped(&block)
  block = proc { Item.new } if block
  block.call
end

shared = Module.new { define_method(:make) { Item.new } }
makers = Array.new(2) { Class.new { include shared }.new }
walker = Enumerator.new { |out| loop { out << from_left(proc { Item.new }) } }
300.times do |round|
  _, block, scope = escaped { Item.new }
  [method(:from_left), method(:from_right)].each { _1.call(block) }
  scope.eval("Item.new")
  count_down(5)
  retried
  continued
  swapped { nil }
  makers.each(&:make)
  walker.next
  catch(:out) { [1].each { "ab".gsub(/./) { throw :out, Item.new } } }
  GC.start if (round % 100).zero?
end
puts "ok"
