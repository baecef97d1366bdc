# finds: nothing
# A job builds its result in the first third of the run, and spends the rest writing it out.
require "json"
require_relative "../work"

def total_up(account) = { account: "account #{account}", total: (1..100).sum { _1 * account % 97 } }

def write(totals, file)
  totals.each do |total|
    file.puts(JSON.pretty_generate(total))
    compute(500)
  end
end

totals = Array.new(90_000) { total_up(_1) }
File.open(File::NULL, "w") { write(totals, _1) }
