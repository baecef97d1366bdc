# frozen_string_literal: true

# Hard on every cache: a recursion whose depth and route keep changing, over a large live heap.
module Workload
  Node = Struct.new(:name, :children)
  RANDOM = Random.new(1)
  # Each route is one of 64 ways through the first levels, and then a descent of up to 600 frames.
  ROUTES = Array.new(1000) { [RANDOM.rand(64), RANDOM.rand(200)] }.freeze
  KEPT = Array.new(300_000) { |i| Node.new("node #{i}", []) }

  def self.branch(turns, left, depth)
    return descend(depth) if left.zero?
    return branch(turns >> 1, left - 1, depth) if turns.odd?

    branch(turns / 2, left - 1, depth)
  end

  def self.descend(depth)
    return Node.new("leaf", []) if depth.zero?

    depth.then { Node.new(depth.to_s, [descend(depth - 1)]) }
  end

  def self.run(scale = 1.0)
    (12_000 * scale).to_i.times do |i|
      turns, depth = ROUTES[i % ROUTES.size]
      KEPT[RANDOM.rand(KEPT.size)] = Node.new(branch(turns, 6, depth).name, [])
    end
  end
end
Workload.run(Float(ENV.fetch("SCALE", 1))) if $PROGRAM_NAME == __FILE__
