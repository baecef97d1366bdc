# frozen_string_literal: true

require_relative "test_helper"

# What forked workers cost, and why their shared pages were copied.
class SharingTest < SlotlightTest
  COUNT = 400_000
  SLOT_BYTES = COUNT * 40
  CATALOG = <<~RUBY.freeze
    class Price
      def initialize(cents) = (@cents = cents) && (@euros = nil)
      def euros = @euros ||= @cents / 100
    end
    Country = Class.new { attr_reader :code; def initialize(code) = @code = code }
    PRICES = Array.new(#{COUNT}) { Price.new(_1) }
    COUNTRIES = Array.new(#{COUNT}) { Country.new(_1) }
    def settle = 4.times { GC.start }
    def serve = PRICES.each(&:euros) && COUNTRIES.each(&:code)
    def churn = 4.times { 20_000.times { "text \#{_1}" } && GC.start(full_mark: false) }
    def kilobytes(key) = File.read("/proc/self/smaps_rollup").scan(/^\#{key}: +(\\d+)/).sum { _1.first.to_i }
  RUBY
  PRICES_SITE = /main\.rb:6\z/

  { exact: [], sampled: %w[--alloc sampled], light: %w[--alloc light] }.each do |mode, flags|
    define_method("test_writes_are_charged_to_the_written_class_and_its_line_in_#{mode}_mode") do
      record("#{CATALOG}settle; 2.times { fork { serve } }; Process.waitall", *flags)

      assert_in_epsilon 2 * SLOT_BYTES, copied["Price"], 0.1
      assert_operator copied["Country"], :<, SLOT_BYTES / 20
      assert_in_epsilon 2 * SLOT_BYTES, copied(by: :path)["writes"], 0.15
      assert_equal ["Price", nil], finding.values_at("class", "advice")
      assert_match PRICES_SITE, finding["app_site"]
    end
  end

  def test_classes_are_known_where_no_objects_are_counted
    record("#{CATALOG}settle; Process.wait(fork { serve })", "--alloc", "off", "--time", "cpu")

    assert_in_epsilon SLOT_BYTES, copied["Price"], 0.1
    assert_in_epsilon SLOT_BYTES, copied(by: :site)["(unknown site)"], 0.15
  end

  def test_buffers_that_are_edited_in_place_are_charged_to_their_owners
    record(<<~RUBY)
      EDITED = Array.new(20) { "e" * 1_000_000 }
      READ = Array.new(20) { "r" * 1_000_000 }
      COUNTS = Array.new(1_000_000, 0)
      Process.wait(fork do
        EDITED.each { |text| 0.step(999_999, 1000) { text.setbyte(_1, 33) } }
        READ.each { _1.count("x") }
        COUNTS.fill(7)
      end)
    RUBY
    lines = copied(by: :site).transform_keys { _1[/\d+\z/] }

    assert_in_epsilon 20_000_000, copied["String"], 0.1
    assert_in_epsilon 20_000_000, lines["1"], 0.1
    assert_operator lines.fetch("2", 0), :<, 500_000
    assert_in_epsilon 8_000_000, lines["3"], 0.1
  end

  def test_pages_that_the_parent_copied_are_not_charged_to_its_only_worker
    record(<<~RUBY)
      #{CATALOG}settle
      started, done = IO.pipe, IO.pipe
      worker = fork { started[1].puts "up"; done[0].gets }
      started[0].gets
      serve
      done[1].puts
      Process.wait(worker)
    RUBY

    assert_operator copied["Price"], :<, SLOT_BYTES / 20
    assert_operator workers.first["unshared_bytes"], :>, SLOT_BYTES * 0.9
    assert_nil finding
  end

  def test_writes_copy_nothing_once_the_parent_has_ended
    record(<<~RUBY)
      #{CATALOG}ZEROES = ("\\0" * 4_000_000).tap { _1.count("x") }
      parent = $$
      fork { sleep 0.01 while Process.ppid == parent; serve }
    RUBY
    wait_until { recordings.size == 2 && completeness(*recordings).all? }

    assert_operator copied["Price"], :<, SLOT_BYTES / 20
  end

  def test_references_that_compaction_rewrites_are_no_writes
    record(<<~RUBY)
      #{CATALOG}LISTS = COUNTRIES.map { [_1] }
      settle
      Process.wait(fork { GC.verify_compaction_references(#{VERSION < 3.2 ? "double" : "expand"}_heap: true, toward: :empty) })
    RUBY

    assert_operator copied(by: :path)["writes"], :<, SLOT_BYTES / 5
    assert_operator copied(by: :path)["GC"], :>, SLOT_BYTES
  end

  def test_the_closing_collection_is_not_charged_to_the_program
    record("#{CATALOG}GC.start; GC.disable; Process.wait(fork { puts kilobytes('Private_Dirty') * 1024 })")
      .then { |result| assert_in_delta result.out.to_i, workers.first["private_bytes"], 4_000_000 }

    assert_operator copied["Price"] + copied["Country"], :<, SLOT_BYTES / 10
  end

  def test_a_killed_worker_has_its_last_look_also_in_a_later_piece
    _, worker = record_in_background("#{CATALOG}settle; Process.wait(fork { serve; puts $$; loop { churn } })",
                                     "--rotate-time", "1s")
    wait_until do
      piece = report(*Dir.glob("out*#{worker.to_i}.slot", base: @dir), view: :sharing)
      piece["processes"].first["first_piece"] > 1 && piece["rows"].any? { _1["bytes"] > SLOT_BYTES * 0.9 }
    end
    Process.kill(:KILL, worker.to_i)
    wait_until { report(".")["processes"].none? { _1["running"] } }

    assert_in_epsilon SLOT_BYTES, tally(".", view: :sharing, of: "bytes")["Price"], 0.1
  end

  def test_a_family_weighs_the_sum_of_its_proportional_sizes
    source = "#{CATALOG}settle; ready, go = IO.pipe, IO.pipe\n" \
             "3.times { fork { serve; ready[1].puts $$; go[0].gets } }\n" \
             "puts [$$, *Array.new(3) { ready[0].gets.to_i }].join(' '); sleep"
    _, pids = record_in_background(source, "--alloc", "light")
    kernel = -> { pids.split.sum { File.read("/proc/#{_1}/smaps_rollup")[/^Pss: +(\d+)/, 1].to_i * 1024 } }
    shown = -> { succeed(COMMAND, "top", "--once", ".").out[/([\d.]+) MB resident \(proportional\)/, 1].to_f * 1e6 }

    wait_until { (shown.call - kernel.call).abs < kernel.call / 20 }

    assert_in_epsilon kernel.call, report(".").dig("family", "proportional_bytes"), 0.15
    assert_match(/^4 processes together: highest [\d.]+ MB \(proportional\)/, succeed(COMMAND, "report", ".").out)
  end

  def test_a_process_that_never_forked_has_its_sizes_and_no_copies
    private_bytes = record("#{CATALOG}settle; puts kilobytes('Private_\\w+') * 1024").out.to_i

    assert_in_epsilon private_bytes, report["processes"].first["private_bytes"], 0.15
    assert_nil report["family"]
    assert_match(/None of these processes was forked/, slotlight("report", "out.slot", "--view", "sharing").out)
  end

  def test_warmup_is_advised_for_young_objects_and_gives_its_gain
    gains = [false, true].map { |warms_up| run_young_catalog(warms_up) }
    (before, advice), (after, later_advice) = gains

    assert_nil later_advice
    skip if VERSION < 3.3

    assert_equal "Process.warmup", advice["paste"]
    assert_includes (advice["gain_bytes"] / 2)..(advice["gain_bytes"] * 2), before - after
  end

  private

  def copied(**options) = Hash.new(0).merge(tally(*recordings, view: :sharing, of: "bytes", top: 0, **options))

  def finding = report(*recordings)["findings"].find { _1["kind"] == "copy_on_write" }

  def workers = report(*recordings)["processes"].select { _1["role"] == "worker" }

  # Returns the worker's private bytes by the kernel, and the advice.
  def run_young_catalog(warms_up)
    FileUtils.rm(recordings.map { path(_1) })
    result = record(<<~RUBY, "--alloc", "sampled")
      GC.disable
      #{CATALOG}GC.enable
      #{"Process.warmup" if warms_up && VERSION >= 3.3}
      Process.wait(fork { churn; puts kilobytes("Private_Dirty") * 1024 })
    RUBY

    assert_operator copied(by: :path)["GC"], :>, SLOT_BYTES * 1.8 unless warms_up
    [result.out.to_i, finding&.fetch("advice")]
  end
end
