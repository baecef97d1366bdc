# expect: ExitItem allocated=700 live=700
# Allocates in an EXIT trap and in at_exit handlers, has finalizers that run at exit, and leaves the GC disabled.
class ExitItem; end
$kept = []
FINALIZER = proc { Array.new(5) { +"finalizing" } }
$finalized = Array.new(50) { Object.new.tap { |object| ObjectSpace.define_finalizer(object, FINALIZER) } }
at_exit do
  at_exit { 100.times { $kept << ExitItem.new } and puts "ok" }
  200.times { $kept << ExitItem.new }
end
trap("EXIT") { 400.times { $kept << ExitItem.new } }
GC.disable
exit
