# finds: copy_on_write Object#load_tariffs
# line: Tariff.new
# Each worker works out the gross prices for itself, and stores them in the objects that it inherited.
require_relative "../work"

class Tariff
  def initialize(net)
    @net = net
    @gross = nil
  end

  def gross = @gross ||= @net * 6 / 5
end

Zone = Struct.new(:number)

def load_tariffs = Array.new(600_000) { Tariff.new(_1) }

def load_zones = Array.new(600_000) { Zone.new(_1) }

TARIFFS = load_tariffs
ZONES = load_zones
2.times { fork { 8.times { TARIFFS.each_index { compute((TARIFFS[_1].gross + ZONES[_1].number) % 8) } } } }
Process.waitall
