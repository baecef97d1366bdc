# frozen_string_literal: true

require_relative "../ruby/test_helper"
require_relative "forgery"

# A file of a megabyte that asks for gigabytes is refused, in the memory that docs/limits.md allows.
class LimitsTest < SlotlightTest
  REFERENCES = '{"address":"0x10", "type":"ARRAY", "references":['
  # The cap is on data, and resident memory has the libraries too.
  CODE_BYTES = 16_000_000
  BY_SITE = %w[report --view allocations --by site].freeze

  def test_one_long_name_on_many_frames = assert_refused(Forgery.long_names(6000), *BY_SITE)

  def test_full_pages_of_a_heap_map = assert_refused(Forgery.wide_heap(90_000), "html", "-o", "out.html")

  def test_a_gzipped_recording_of_zeroes = assert_refused(Forgery.gzip_bomb(Forgery::HEADER, "\0", 900), "heap")

  def test_a_gzipped_dump_of_one_line = assert_refused(Forgery.gzip_bomb(REFERENCES, '"0x10", ', 500), "heap")

  def test_the_cap_can_be_lifted_for_a_file_that_is_trusted
    File.binwrite(path("in.slot"), Forgery.long_names(6000))
    result = succeed(COMMAND, *BY_SITE, "in.slot", env: { "SLOTLIGHT_MEMORY_CAP" => "off" })

    assert_match(/in 6,000 objects/, result.out)
  end

  def test_a_recorded_program_gets_no_cap
    limit = "print Process.getrlimit(:DATA)"

    assert_equal succeed(RUBY, "-e", limit).out, record(limit).out
  end

  def test_depth_and_huge_numbers_take_little_memory
    File.binwrite(path("deep.slot"), Forgery.deep_stacks(3000))
    File.binwrite(path("endless.slot"), Forgery.endless_run)

    [%w[report --view time --tree], %w[html -o -], %w[export --format firefox], %w[export --format speedscope]]
      .product(%w[deep.slot endless.slot]) do |command, file|
      assert_operator peak_bytes { succeed(*_1, COMMAND, *command, file) }, :<, 60_000_000, "#{command} #{file}"
    end
  end

  private

  def peak_bytes
    yield %w[time --quiet --format=%M --output=peak]
    File.read(path("peak")).to_i * 1024
  end

  def assert_refused(bytes, *command)
    File.binwrite(path("in.slot"), bytes)
    result = nil
    peak = peak_bytes { result = execute(*_1, COMMAND, *command, "in.slot") }

    assert_equal 2, result.status.exitstatus
    assert_one_line(/out of memory, with a cap of \d+ MB .* SLOTLIGHT_MEMORY_CAP=off/, result.err)
    assert_operator peak, :<, CODE_BYTES + 256_000_000 + (200 * bytes.size)
  end
end
