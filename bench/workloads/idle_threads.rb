# frozen_string_literal: true

# The request workload beside a pool of 50 threads that wait for work.
require_relative "request"

jobs = Queue.new
50.times { Thread.new { jobs.pop } }
Workload.run(Float(ENV.fetch("SCALE", 1)))
