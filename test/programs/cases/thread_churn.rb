# expect: ThreadItem allocated=6200 live=200
# Thousands of threads start and end, some by an exception or a kill, and two still hold objects at exit.
class ThreadItem; end
Thread.report_on_exception = false
ready = Queue.new
# These start first: on a stack that another thread has used, stale words would keep its objects.
2.times { Thread.new { Array.new(100) { ThreadItem.new }.then { |held| ready << true and sleep and held } } }
2.times { ready.pop }
3000.times do |i|
  thread = Thread.new do
    2.times { ThreadItem.new }
    ready << true
    raise "planned" if i % 3 == 1

    sleep if i % 3 == 2
  end
  ready.pop
  thread.kill
  Thread.pass while thread.alive?
end
puts "ok"
