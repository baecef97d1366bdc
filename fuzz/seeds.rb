# frozen_string_literal: true

# Writes the first inputs of each fuzz target, and the files that their commands name, into a folder.
require "fileutils"
require "objspace"
require "tmpdir"

module Fuzz
  # What the seed dumps hold, and what `--why` asks for in them.
  class Session
    def initialize = @cart = ["caf\xE9".b, { key: 1.5 }, :symbol]
  end

  # Each method named for a target returns its seeds.
  module Seeds
    RECORDINGS = File.expand_path("../test/fixtures/recordings", __dir__.to_s)
    HEADER_SIZE = 20
    RUN_OFFSET = 12
    COUNTERS = 10
    # Of the records that a big heap has many of, a seed keeps a few.
    MOST_OF_A_TAG = { 20 => 12, 37 => 1 }.freeze

    module_function

    def recording
      [*Dir.glob("#{RECORDINGS}/**/*.slot").map { File.binread(_1) }, record_native_blocks].flat_map do |bytes|
        small = shrink(bytes)
        Array.new(56) { |command| small.dup.tap { _1.setbyte(RUN_OFFSET, command) } }
      end
    end

    # It is made here, so that its libraries are those of this machine and their names are looked up.
    def record_native_blocks
      Dir.mktmpdir do |folder|
        source = "$kept = Array.new(40) { Zlib::Deflate.new }; sleep 0.2; $kept.pop(20).each(&:close)"
        system(File.expand_path("../exe/slotlight", __dir__.to_s), "run", "-q", "-o", "#{folder}/native.slot", "--",
               "ruby", "-rzlib", "-e", source, exception: true)
        File.binread("#{folder}/native.slot")
      end
    end

    def shrink(bytes)
      kept = records(bytes).group_by(&:ord).flat_map { |tag, all| all.first(MOST_OF_A_TAG.fetch(tag, all.size)) }
      kept = kept.to_h { [_1, true] }
      small = records(bytes).select { kept[_1] }.map { _1.ord == COUNTERS ? "\x0a\x19\x01#{"\x01" * 24}".b : _1 }
      bytes[0, HEADER_SIZE].to_s + small.join
    end

    def records(bytes)
      found = [] # : Array[String]
      at = HEADER_SIZE
      while bytes.getbyte(at)&.positive?
        digits = bytes[at + 1, 10].to_s[/\A[\x80-\xff]*./mn].to_s.bytes
        size = 1 + digits.size + digits.reverse.reduce(0) { |sum, digit| (sum << 7) | (digit & 0x7f) }
        found << bytes[at, size].to_s
        at += size
      end
      found
    end

    def dump
      sessions = ObjectSpace.trace_object_allocations { Array.new(3) { Session.new } }
      lines = ObjectSpace.dump_all(output: :string).to_s.b.lines
      own = [sessions, *sessions, Session].map { ObjectSpace.dump(_1).to_s.b }
      root = %({"type":"ROOT", "root":"vm", "references":["#{own.fetch(0)[/0x\h+/]}"]}\n)
      kinds = lines.select { _1.size < 400 }.group_by { _1[/"type":"\w+"/] }.values
      Array.new(24) { |index| [root, *own, *kinds.map { _1[index] }].join }
    end

    def budget
      text = File.read("#{RECORDINGS}/shop.budget")
      text += "gc p99 <= 15 ms # slow\r\nlive bytes <= 1.5 MB in method Shop.browse in label page=browse\n"
      [*text.lines, text, "\uFEFF#{text}".encode("UTF-16LE").b]
    end

    def control
      options = %w[run 7 --alloc light --hz 1_000 --max-disk 2GB --rotate-time 15m --output a-$PID.slot --quiet true]
      %w[start stop snapshot status done].map { "#{["slotlight 1", _1, *options].join("\0")}\0" }
    end

    def write(folder)
      %w[recording dump budget control].each do |target|
        FileUtils.mkdir_p("#{folder}/corpus/#{target}")
        send(target).each_with_index { |seed, index| File.binwrite("#{folder}/corpus/#{target}/seed-#{index}", seed) }
      end
      File.binwrite("#{folder}/other.slot", shrink(File.binread("#{RECORDINGS}/ruby-sampled-wall.slot")))
      File.binwrite("#{folder}/other.json", dump.fetch(0))
      FileUtils.cp("#{RECORDINGS}/shop.budget", folder)
    end
  end
end

Fuzz::Seeds.write(ARGV.fetch(0))
