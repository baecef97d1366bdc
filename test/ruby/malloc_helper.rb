# frozen_string_literal: true

require_relative "test_helper"

# Tests of the malloc sampler, on extensions that they compile from test/programs/malloc.
class MallocTest < SlotlightTest
  SOURCES = File.join(PROGRAMS, "malloc")
  BUILT = File.realpath(Dir.mktmpdir("slotlight-malloc"))
  BUILDING = Mutex.new
  HEADERS = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-isystem#{_1}" }.freeze
  ALLOCATORS = { "glibc" => {}, "jemalloc" => { "LD_PRELOAD" => "libjemalloc.so.2" } }.freeze
  INTERVAL = 512 * 1024

  Minitest.after_run { FileUtils.rm_rf(BUILT) }

  private

  def build(source, *flags, name: source.sub(/\..*/, ".so"))
    File.join(BUILT, name).tap do |file|
      BUILDING.synchronize do
        next if File.exist?(file)

        succeed(source.end_with?(".c") ? "cc" : "c++", "-O1", "-D_GNU_SOURCE", *HEADERS, "-o", file,
                File.join(SOURCES, source), *(flags.empty? ? %w[-shared -fPIC] : flags))
      end
    end
  end

  def loading(source = "allocators.c") = "require #{build(source).dump}\n"

  def native(*files, by:, of: "bytes", **options) = tally(*files, view: :native, by:, of:, top: 0, **options)

  # Five standard errors, which chance exceeds once in over a million times.
  def assert_estimates(truth, estimate, message = nil)
    assert_in_delta truth, estimate.to_f, 5 * Math.sqrt(truth * INTERVAL), message
  end
end
