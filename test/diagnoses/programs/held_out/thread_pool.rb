# finds: nothing
# A pool grows to six threads over the first half of the run. Each builds its own statements once.
require_relative "../../work"

def prepare = Array.new(6000) { "select * from table_#{_1} where id = ?".ljust(120) }

def query(number)
  statements = Thread.current[:statements] ||= prepare
  compute(6000)
  Array.new(100) { statements[(number + _1) % 6000].sub("?", number.to_s) }.size
end

jobs = Queue.new
results = Queue.new
pool = []
6000.times do |number|
  if (number % 500).zero? && pool.size < 6
    pool << Thread.new do
      while (job = jobs.pop)
        results << query(job)
      end
    end
  end
  jobs << number
  results.pop
end
jobs.close
pool.each(&:join)
