# finds: nothing
# The parent works out the gross prices before it forks, so its workers only read them.
require_relative "../work"

class Tariff
  def initialize(net)
    @net = net
    @gross = nil
  end

  def gross = @gross ||= @net * 6 / 5
end

TARIFFS = Array.new(600_000) { Tariff.new(_1) }.each(&:gross)
2.times { fork { 8.times { TARIFFS.each { compute(_1.gross % 8) } } } }
Process.waitall
