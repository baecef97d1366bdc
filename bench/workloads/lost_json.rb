# frozen_string_literal: true

# The json of Ruby 3.1 to 3.4 loses its buffer when `to_json` throws: about 8 kB a call.
require "json"

module Workload
  class Halting
    def to_json(*) = throw(:halt)
  end

  def self.run(scale = 1.0)
    document = ["x" * 8000, Halting.new]
    (50_000 * scale).to_i.times { catch(:halt) { JSON.generate(document) } }
  end
end
Workload.run(Float(ENV.fetch("SCALE", 1))) if $PROGRAM_NAME == __FILE__
