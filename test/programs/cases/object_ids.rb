# expect: IdentifiedItem allocated=20000 live=100
# Objects of many types die with ids, extra variables, weak references and finalizers, all of which live in
# side tables that sizing reads.
require "set"
class IdentifiedItem; end
Pair = Struct.new(:left, :right)
FINALIZER = proc {}
$weak = ObjectSpace::WeakMap.new
$kept = Array.new(100) { IdentifiedItem.new }
Thread.new do
  19_900.times do |i|
    others = [+"text", [i], { i => i }, Pair.new(i), Set[i], Time.now, Module.new, proc { i }, /a#{i}/.match("a#{i}")]
    [IdentifiedItem.new, others[i % others.size]].each do |object|
      object.object_id
      (i % 20).times { |n| object.instance_variable_set(:"@v#{(i + n) % 40}", n) }
      $weak[object] = i if (i % 3).zero?
      ObjectSpace.define_finalizer(object, FINALIZER) if (i % 50).zero?
    end
  end
end.join
puts "ok"
