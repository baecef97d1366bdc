# expect: LastingItem allocated=3000 live=0
# Classes, methods and evaluated code die and their addresses are used again; none may be kept alive.
class LastingItem; end
class Mortal; end
Thread.new do
  3000.times do |i|
    klass = Class.new(Mortal)
    source = "def work#{i % 7} = LastingItem.new"
    klass.class_eval(source, "generated#{i % 5}.rb", 1)
    klass.new.send("work#{i % 7}")
    GC.start if (i % 500).zero?
  end
end.join
2.times { GC.start }
abort "#{Mortal.subclasses.size} classes were kept alive" if Mortal.subclasses.size > 100
puts "ok"
