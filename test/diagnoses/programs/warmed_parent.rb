# finds: nothing
# As idle_parent.rb, but the parent has settled its heap before it forks.
require_relative "../work"

def build_index = Array.new(300_000) { |i| ["product-#{i}", { stock: i }] }

def respond(number) = [INDEX[number][0], *Array.new(30) { "/page/#{_1}" }].join(" ")

INDEX = build_index
Process.warmup if Process.respond_to?(:warmup)
2.times { fork { 50_000.times { compute(respond(_1).size) } } }
Process.waitall
