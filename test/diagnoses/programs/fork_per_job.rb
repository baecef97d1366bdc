# finds: nothing
# Each of 16 jobs runs in a fork of its own, which gathers rows until it exits.
require "json"
require_relative "../work"

SETTINGS = Array.new(50_000) { "setting #{_1}" }

def perform(job)
  rows = Array.new(20_000) do |row|
    compute(150)
    JSON.generate(job:, row:, setting: SETTINGS[row])
  end
  File.write(File::NULL, rows.join("\n"))
end

16.times { |job| Process.wait(fork { perform(job) }) }
