# frozen_string_literal: true

# For as many rounds as its argument says, or with "60s" for that long, does all at once what could
# break a hook in malloc. A file that loads it may first add blocks to EXTRA.
require "zlib"
EXTRA = [].freeze unless defined?(EXTRA)
LENGTH = ARGV.fetch(0)
STARTED = Process.clock_gettime(Process::CLOCK_MONOTONIC)
TEXT = Random.new(1).bytes(50_000).unpack1("H*")
Thread.abort_on_exception = true

def over?(round)
  return round >= Integer(LENGTH) unless LENGTH.end_with?("s")

  Process.clock_gettime(Process::CLOCK_MONOTONIC) - STARTED > LENGTH.to_f
end

def repeat
  Thread.new do
    (0..).each do |round|
      break if over?(round)

      yield round
      Thread.pass
    end
  end
end

def check(actual, expected) = actual == expected || abort("got #{actual.inspect}, not #{expected.inspect}")

def squeeze = check(Zlib::Inflate.inflate(Zlib::Deflate.deflate(TEXT, 1)), TEXT)

def fork_and_allocate
  child = fork do
    squeeze
    exit!(Array.new(20) { "x" * 300_000 }.sum(&:size) == 6_000_000)
  end
  check(Process.wait2(child).last.success?, true)
end

def grow_tables(round)
  owner = Class.new { 40.times { |index| define_method(:"method_#{round}_#{index}") { "x" * 100_000 } } }
  check(owner.new.public_send(:"method_#{round}_7").size, 100_000)
  check(Fiber.new { (1..20_000).to_h { [_1, _1] }.size }.resume, 20_000)
end

trap(:USR1) { check(Array.new(8) { "t" * 200_000 }.size, 8) }
GC.auto_compact = true
[repeat { squeeze }, repeat { squeeze }, repeat { fork_and_allocate if (_1 % 4).zero? }, repeat { grow_tables(_1) },
 repeat { Process.kill(:USR1, Process.pid) && Thread.new { squeeze }.join }, repeat { GC.compact if (_1 % 16).zero? },
 *EXTRA.map { repeat(&_1) }].each(&:join)
puts "ok"
