# frozen_string_literal: true

require_relative "test_helper"

# Builds the extensions of test/programs/native, whose blocks are all of 10,000 bytes.
module NativeHelper
  SOURCES = File.join(SlotlightTest::PROGRAMS, "native")
  LIBRARY = "gems/leaky-1.0/lib/leaky.so"
  BLOCK = 10_000

  private

  def compile(*flags, source: "leaky.c", to: LIBRARY)
    FileUtils.mkdir_p(File.dirname(path(to)))
    FileUtils.rm_f(path(to))
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
    succeed(source.end_with?(".c") ? "gcc" : "g++", "-O2", "-shared", "-fPIC", "-Wl,--build-id", *headers, *flags,
            File.join(SOURCES, source), "-o", to)
  end

  def record_leaky(source, *flags) = record(source, *flags, ruby: ["-r./#{LIBRARY}"])

  def native_rows(*files, **options) = report(*files, view: :native, **options)["rows"].to_h { [_1["name"], _1] }

  # A sample is off by more than six standard errors once in many million runs.
  def assert_blocks(count, bytes) = assert_in_delta(count * BLOCK, bytes, 6 * Math.sqrt(count * BLOCK * 524_288))
end
