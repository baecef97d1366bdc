# Each health check has a thread of its own, and silences the log. Logger#with_level keeps every fiber that called it.
gem "logger", ARGV.fetch(0)
require "logger"
require_relative "../work"

LOGGER = Logger.new(File::NULL)

def quietly(&)
  return LOGGER.with_level(:error, &) if ARGV.fetch(1) == "with_level"

  LOGGER.level = :error
  yield
  LOGGER.level = :debug
end

def check_health(number)
  Thread.current[:report] = "check #{number}".ljust(2000)
  quietly { LOGGER.debug("checking") }
end

def probe(number) = Thread.new { check_health(number) }.join

5000.times do |number|
  probe(number)
  20.times { LOGGER.info("request #{_1}") }
  compute(5000)
end
