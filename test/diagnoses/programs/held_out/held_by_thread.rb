# finds: growth Object#push_context
# objects: 200_000
# A worker thread pushes a context for each job and never pops it. The thread ends just before the program.
require_relative "../../work"

def push_context(job) = (Thread.current[:contexts] ||= []) << { job:, name: "job #{job}".ljust(90) }

def perform(job) = compute(Array.new(30) { "step #{job + _1}" }.join.size)

Thread.new do
  100_000.times do |job|
    push_context(job)
    perform(job)
  end
end.join
