# frozen_string_literal: true

# Each site makes many small objects and a hundred big ones, and keeps some of both.
# With an argument, it prints what each site allocated and kept, in bytes.
require "objspace"

def body(big) = "x" * (big ? 2_000_000 : 100)
def note(big) = "y" * (big ? 50_000 : 100)
def list(big) = Array.new(big ? 50_000 : 3, 0)
def index(big) = {}.tap { |hash| (big ? 5000 : 1).times { hash[_1] = true } }

KEPT = Array.new(4) { [] }
TRUTH = ARGV.empty? ? nil : Array.new(4) { [0, 0] }

def handle(site, object, keeps)
  KEPT[site] << object if keeps
  TRUTH[site][0] += ObjectSpace.memsize_of(object) if TRUTH
  TRUTH[site][1] += ObjectSpace.memsize_of(object) if TRUTH && keeps
end

100_000.times do |number|
  big = (number % 1000).zero?
  keeps = (number % 2000).zero? || number % 10 == 1
  handle(0, body(big), keeps)
  handle(1, note(big), keeps)
  handle(2, list(big), keeps)
  handle(3, index(big), keeps)
end
%w[body note list index].zip(TRUTH) { puts _1.join(" ") } if TRUTH
