# frozen_string_literal: true

# Allocates from STACKS distinct stacks of about 40 frames, in 340 GCs, so that each stack has a
# few frames that no other has.
METHODS = 500
DEPTH = 16
STACKS = Integer(ENV.fetch("STACKS", 100_000))

# Its methods call each other along a route.
class Maze
  def walk(route, at) = at == route.size ? make(route.last) : __send__(NAMES[route[at]], route, at + 1)

  def make(size) = size.even? ? "x" * size : [size]

  NAMES = Array.new(METHODS) { |i| :"step_#{i}" }.freeze
  NAMES.each_with_index do |name, i|
    class_eval("def #{name}(route, at) = walk(route, at)", "app/maze_#{i % 40}.rb", i) # rubocop:disable Style/EvalWithLocation
  end
end

random = Random.new(1)
maze = Maze.new
kept = Array.new(20_000)
GC.disable
STACKS.times do |number|
  # Few ways near the root and many near the leaves, as in an application.
  route = Array.new(DEPTH - 2) { |level| (level * 31) + ((random.rand**4) * 2.5).to_i }
  route.push(random.rand(METHODS), random.rand(METHODS))
  kept[random.rand(kept.size)] = maze.walk(route, 0)
  GC.start(full_mark: false) if (number % (STACKS / 340)).zero?
end
