# frozen_string_literal: true

require_relative "test_helper"

# Kills a recorded Ruby at random moments. bin/soak does it 1,000 times.
class KillsTest < SlotlightTest
  BATCH = 200
  PROGRAM = <<~RUBY.freeze
    class Item; end
    progress = File.open("progress", "w")
    kept = []
    puts $$
    1.step do |round|
      #{BATCH}.times { kept[rand(5000)] = Item.new }
      progress.pwrite(round.to_s, 0)
      GC.start(full_mark: round.even?) if round % 20 == 0
    end
  RUBY
  MODES = [[], %w[--time=wall --alloc=exact --heap-map], %w[--rotate-size=100kB]].freeze

  def test_every_file_opens_and_none_claims_more_than_happened
    Integer(ENV.fetch("KILLS", 12)).times do |turn|
      flags = MODES[turn % MODES.size]
      rounds = kill_at_random(flags)
      # A kill inside a rotation loses the counts since the last GC.
      least = flags.grep(/rotate/).any? ? (rounds - 20) * BATCH : rounds * BATCH

      assert_includes least..((rounds + 1) * BATCH), objects_of("Item", *recordings)
      assert_operator objects_of("Item", *recordings, view: :live), :<=, (rounds + 1) * BATCH
      assert_equal [false], completeness(*recordings)
    end
  end

  private

  def kill_at_random(flags)
    FileUtils.rm(Dir.glob(path("*.slot*")))
    launcher, pid = record_in_background(PROGRAM, *flags)
    sleep rand / 20
    Process.kill(:KILL, Integer(pid))
    finish(launcher)
    File.read(path("progress")).to_i
  end
end
