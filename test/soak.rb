# frozen_string_literal: true

# Samples a hostile program until the recordings hold this many samples of running threads, in every
# mode in turn. Run it through bin/soak.
require "json"
require "rbconfig"
require "tmpdir"

SLOTLIGHT = [RbConfig.ruby, File.expand_path("../exe/slotlight", __dir__)].freeze
PROGRAM = File.expand_path("programs/turmoil.rb", __dir__)
JIT = defined?(RubyVM::YJIT) ? ["--yjit", "--yjit-call-threshold=2"] : []
ROUNDS = [%w[cpu off 1], %w[wall off 0], %w[wall exact 1], %w[cpu sampled 0]].freeze

def running_samples(files)
  report = JSON.parse(IO.popen([*SLOTLIGHT, "report", *files, "--view=time", "--json"], &:read))
  surprises = report["warnings"].grep_v(/slowed itself/)
  abort surprises.join("\n") if surprises.any?
  report["rows"].reject { _1["name"].match?(/GVL|sleep|pop|join|wait|value/) }.sum { _1["samples"] }
end

def soak(time, alloc, m_to_n, seconds)
  Dir.mktmpdir("slotlight-soak") do |directory|
    system({ "RUBY_MN_THREADS" => m_to_n }, *SLOTLIGHT, "run", "-q", "-o", "#{directory}/soak.slot", "--time=#{time}",
           "--alloc=#{alloc}", "--hz=5000", RbConfig.ruby, *JIT, PROGRAM, seconds.to_s, exception: true)
    running_samples(Dir.glob("#{directory}/*.slot"))
  end
end

$stdout.sync = true
wanted = Integer(ARGV.fetch(0, 1_000_000))
total = 0
while total < wanted
  ROUNDS.each do |time, alloc, m_to_n|
    total += soak(time, alloc, m_to_n, (wanted / 20_000).clamp(1, 20))
    puts "#{total} after --time #{time} --alloc #{alloc}, RUBY_MN_THREADS=#{m_to_n}"
  end
end
puts "#{total} samples, no crash"
