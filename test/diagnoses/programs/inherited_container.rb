# finds: growth Journal.note
# objects: 0
# bytes: 100_000_000 or more
# No object leaks. A worker adds to a String and a Hash that its parent made.
require_relative "../work"

module Journal
  TEXT = +""
  SEEN = {}

  def self.note(number)
    TEXT << "entry #{number}".ljust(10_000)
    100.times { SEEN[(number * 100) + _1] = true }
  end
end

worker = fork do
  10_000.times do |number|
    small_request(number)
    Journal.note(number)
  end
end
Process.wait(worker)
