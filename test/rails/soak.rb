# frozen_string_literal: true

# Keeps examples/rails under load for this many seconds, on the page that has no leak, with the
# profiler set as in production. Its memory must stay flat, and its files under the cap. Run it through bin/soak.
require "json"
require "tmpdir"
require_relative "../../bench/shop"

class RailsSoak
  STEPS = 12
  # The profiler's tables fill as it meets stacks, which takes requests and not time.
  WARM_UP_REQUESTS = 10_000
  # The master's pieces reach 1 MB with the stacks of booting, and it keeps that much room for each process.
  CAP = 8_000_000
  FLAGS = %W[--alloc light --time cpu --hz 100 --max-disk #{CAP / 1000}kB].freeze
  # What a quarter's highest reading may be over an earlier quarter's.
  LEEWAY = { profiler: 250_000, resident: 4_000_000 }.freeze

  def initialize(directory, seconds)
    @shop = Bench::Shop.new(directory)
    @recordings = FileUtils.mkdir(File.join(directory, "recordings")).first
    @step_seconds = [seconds / STEPS, 1].max
    @most_disk = 0
    @requests = 0
    @steps = 0
  end

  def run
    @shop.start(Bench::Shop::SLOTLIGHT, "run", "-q", "-o", "#{@recordings}/web-$PID.slot", *FLAGS,
                "--rotate-time", "#{(@step_seconds / 10).clamp(1, 10)}s", "--")
    watcher = Thread.new { loop { watch_disk } }
    @requests += @shop.wrk("/products", 2).first while @requests < WARM_UP_REQUESTS
    growths = watch_memory
    @shop.stop
    watcher.kill.join
    judge(growths)
  ensure
    @shop.kill
  end

  private

  # A table doubles when it meets one stack too many, and several can do so together. That stops. A leak does not, so
  # it shows again over twice the time.
  def watch_memory
    _, early, _, late = quarters
    growths(early, late).any? ? growths(late, quarters.last) : []
  end

  def quarters = Array.new(STEPS) { step }.each_slice(STEPS / 4).to_a

  def step
    @steps += 1
    @requests += @shop.wrk("/products", @step_seconds).first
    readings = @shop.workers.map { { profiler: profiler_bytes(_1), resident: resident_bytes(_1) } }
    memory = LEEWAY.keys.map { |kind| "#{kind} #{readings.map { megabytes(_1[kind]) }.join(" and ")}" }
    puts "#{@steps * @step_seconds} s: #{@requests} requests, #{memory.join(", ")}, disk #{megabytes(@most_disk)}"
    readings
  end

  # A file that goes while the others are measured may have made room for them, so it doesn't count.
  def watch_disk
    sizes = Dir.children(@recordings).to_h { [_1, File.size?(File.join(@recordings, _1)).to_i] }
    @most_disk = [@most_disk, sizes.values.sum].max if Dir.children(@recordings).sort == sizes.keys.sort
    sleep 0.01
  end

  # The piece that is being written may have no collection yet, so this reads the last that has.
  # The cap can delete one meanwhile.
  def profiler_bytes(pid)
    Dir.glob("#{@recordings}/web-#{pid}.*.slot").reverse_each do |piece|
      said = IO.popen([Bench::Shop::SLOTLIGHT, "report", piece, "--view=fragmentation", "--json"],
                      err: File::NULL, &:read)
      bytes = JSON.parse(said).dig("memory", 0, "resident", -1, "profiler_bytes") unless said.empty?
      return bytes if bytes
    end
    nil
  end

  def resident_bytes(pid) = File.read("/proc/#{pid}/status")[/VmRSS:\s*(\d+)/, 1].to_i * 1024

  def judge(problems)
    problems << "the files took #{megabytes(@most_disk)}, over the cap" if @most_disk > CAP
    problems << "the run was too short to reach the cap" if @shop.workers.all? { first_piece?(_1) }
    problems += @shop.log.lines.grep(/^slotlight:/)
    abort problems.join("\n") if problems.any?
    puts "#{@requests} requests, none failed; memory is flat; disk #{megabytes(@most_disk)} of #{megabytes(CAP)}"
  end

  def first_piece?(pid) = File.exist?("#{@recordings}/web-#{pid}.000001.slot")

  def growths(early, late) = LEEWAY.keys.filter_map { growth(early, late, _1) }

  def growth(early, late, kind)
    gains = early.transpose.zip(late.transpose).filter_map do |worker|
      before, after = worker.map { |quarter| quarter.filter_map { _1[kind] }.max }
      after - before if before && after
    end
    return "no worker has readings of #{kind} memory" if gains.empty?

    "a worker's #{kind} memory grew by #{megabytes(gains.max)}" if gains.max > LEEWAY[kind]
  end

  def megabytes(bytes) = bytes ? format("%.2f MB", bytes / 1e6) : "unknown"
end

$stdout.sync = true
Dir.mktmpdir("slotlight-soak") { |directory| RailsSoak.new(directory, Integer(ARGV.fetch(0, 1200))).run }
