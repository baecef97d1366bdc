# frozen_string_literal: true

# Boots the copy of examples/rails in the present folder, and calls it with no server, so that two
# runs do the same work.
require "./config/environment"

module Workload
  def self.run(scale = 1.0)
    (5000 * scale).to_i.times do
      status, _, body = Rails.application.call(Rack::MockRequest.env_for("http://localhost/products"))
      body.each(&:size)
      body.close
      abort "the page gave #{status}" unless status == 200
    end
  end
end
Workload.run(Float(ENV.fetch("SCALE", 1))) if $PROGRAM_NAME == __FILE__
