# expect: AfterRactorItem allocated=5000 live=5000
# Finished Ractors are garbage collected between two allocation phases; a plain NEWOBJ hook crashes on 3.1.2
# and 3.2.2 and silently stops at 1000 on 3.3 and 3.4.
Warning[:experimental] = false
class AfterRactorItem; end

def use_and_drop_ractors
  8.times do
    r = Ractor.new { 1 }
    r.respond_to?(:value) ? r.value : r.take
  end
end
$kept = Array.new(1000) { AfterRactorItem.new }
Thread.new { use_and_drop_ractors }.join
3.times do
  sleep 0.02
  GC.start
end
4000.times { $kept << AfterRactorItem.new }
puts "ok"
