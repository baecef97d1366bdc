# finds: growth Object#remember
# objects: 0
# No object leaks. One String is replaced by a longer one, again and again, up to 12 MB.
require_relative "../work"

def remember(number) = @history += "day #{number}".ljust(40_000)

@history = ""
300.times do |number|
  25.times { small_request(number) }
  remember(number)
end
