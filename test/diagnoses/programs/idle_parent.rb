# finds: nothing
# may advise: Process.warmup
# A parent loads a big index and then only waits for two workers, which keep nothing.
require_relative "../work"

%w[erb json net/http optparse time yaml].each { require _1 }

def build_index = Array.new(300_000) { |i| ["product-#{i}", { stock: i }] }

def respond(number) = JSON.generate(name: INDEX[number][0], links: Array.new(30) { "/page/#{_1}" })

INDEX = build_index
2.times { fork { 50_000.times { compute(respond(_1).size) } } }
Process.waitall
