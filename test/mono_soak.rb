# frozen_string_literal: true

# Records a many-threaded, GC-heavy program this many times, in every mode in turn, on the Mono that
# $MONO names. Run it through bin/soak.
require "json"
require "rbconfig"
require "tmpdir"

SLOTLIGHT = [RbConfig.ruby, File.expand_path("../exe/slotlight", __dir__)].freeze
SOURCE = File.expand_path("programs/mono/Turmoil.cs", __dir__)
MODES = [%w[exact off], %w[exact wall], %w[sampled cpu]].freeze
ROUNDS = MODES.product(%w[hybrid preemptive], %w[nursery-size=4m nursery-size=512k]).freeze
NODES = 240_000
PATIENCE = 120

# Returns what went wrong, or nil.
def run_to_end(env, *command)
  pid = Process.spawn(env, *command, out: File::NULL, pgroup: true)
  waiter = Process.detach(pid)
  return (waiter.value unless waiter.value.success?) if waiter.join(PATIENCE)

  Process.kill(:KILL, -pid)
  "a hang"
end

def check(recording, alloc)
  command = [*SLOTLIGHT, "report", recording, "--view=allocations", "--class=Node", "--json"]
  report = JSON.parse(IO.popen(command, &:read))
  surprises = report["warnings"].grep_v(/slowed itself/)
  abort surprises.join("\n") if surprises.any?
  nodes = report.dig("total", "objects")
  abort "#{nodes} nodes" if alloc == "exact" && nodes != NODES
end

runs = Integer(ARGV.fetch(0, 200))
Dir.mktmpdir("slotlight-soak") do |directory|
  Dir.chdir(directory) do
    system("mcs", "-debug", "-out:Turmoil.exe", SOURCE, exception: true)
    ROUNDS.cycle.first(runs).each do |(alloc, time), suspend, nursery|
      env = { "MONO_THREADS_SUSPEND" => suspend, "MONO_GC_PARAMS" => nursery }
      failure = run_to_end(env, *SLOTLIGHT, "run", "-q", "-o", "soak.slot", "--alloc=#{alloc}", "--time=#{time}",
                           ENV.fetch("MONO", "mono"), "Turmoil.exe")
      abort "#{failure}, with --alloc #{alloc} --time #{time} and #{env}" if failure
      check("soak.slot", alloc)
    end
  end
end
puts "#{runs} runs, no hang or crash"
