# frozen_string_literal: true

# Runs gems with C extensions beside forks from threads, traps and compaction, under glibc and
# jemalloc at once, for as many seconds as its argument says. Run it through bin/soak.
require "json"
require "rbconfig"
require "tmpdir"

SLOTLIGHT = [RbConfig.ruby, File.expand_path("../exe/slotlight", __dir__)].freeze
PROGRAM = File.expand_path("programs/malloc/extensions.rb", __dir__)
ALLOCATORS = { "glibc" => {}, "jemalloc" => { "LD_PRELOAD" => "libjemalloc.so.2" } }.freeze
MODES = %w[light exact sampled].freeze

def report(*arguments) = JSON.parse(IO.popen([*SLOTLIGHT, "report", *arguments, "--json"], &:read))

def soak(allocator, mode, seconds)
  Dir.mktmpdir("slotlight-soak") do |directory|
    file = "#{directory}/soak.slot"
    system(ALLOCATORS.fetch(allocator), *SLOTLIGHT, "run", "-q", "-o", file, "--alloc=#{mode}", RbConfig.ruby, "--yjit",
           PROGRAM, "#{seconds}s", out: File::NULL, exception: true)
    alarms = report(file)["findings"].select { _1["kind"] == "native" }
    abort "#{allocator}, #{mode}: #{alarms.map { _1["text"] }.join("\n")}" if alarms.any?
    megabytes = report(file, "--view=native").dig("total", "bytes") / 1e6
    puts "#{allocator}, #{mode}: #{Dir.children(directory).size - 1} forks, #{megabytes.round(1)} MB native at the end"
  end
end

$stdout.sync = true
seconds = Integer(ARGV.fetch(0)) / MODES.size
ALLOCATORS.keys.map { |allocator| Thread.new { MODES.each { soak(allocator, _1, seconds) } } }.each(&:join)
puts "no crash, hang or false leak"
