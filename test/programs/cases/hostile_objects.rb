# expect: MaskedProxy allocated=3000 live=1000
# A BasicObject subclass whose class, name, hash and other reflection methods are booby-trapped: a profiler
# must call none of them.
TRAPS = %i[class name to_s to_str inspect hash eql? == is_a? respond_to? nil? frozen?].freeze
class MaskedProxy < BasicObject
  def self.tripped(what)
    ::Kernel.warn "reflection method was called: #{what}"
    ::Process.exit!(1)
  end
  ::TRAPS.each { |m| define_method(m) { |*| ::MaskedProxy.tripped(m) } }
  def method_missing(name, *) = ::MaskedProxy.tripped(name)
  def respond_to_missing?(name, *) = ::MaskedProxy.tripped(name)
  class << self
    %i[name to_s inspect hash].each { |m| define_method(m) { |*| tripped(m) } }
  end
end
$kept = Array.new(1000) { MaskedProxy.new }
Thread.new { 2000.times { MaskedProxy.new } }.join
GC.start
puts "ok"
