# finds: growth Object#keep_upload
# objects: 60
# bytes: 60_000_000
# One request in 150 keeps a String of a megabyte, which a sample of objects would miss.
require_relative "../work"

UPLOADS = []

def keep_upload = UPLOADS << ("." * 1_000_000)

9000.times do |number|
  small_request(number)
  keep_upload if (number % 150).zero?
end
