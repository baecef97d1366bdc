# frozen_string_literal: true

require_relative "../fixtures/pins"
require_relative "../ruby/test_helper"

# What a release has promised: its recordings' reports, its JSON fields, its probes and its options.
class CompatibilityTest < SlotlightTest
  FIXTURES = File.join(ROOT, "test/fixtures")
  ANSWERS = Pins.answers

  def test_committed_recordings_give_the_same_reports
    assert_equal Pins.commands.sort, ANSWERS.keys.sort
    ANSWERS.each { |command, pinned| assert_empty Pins.breaches(pinned, Pins.ask(command)), command }
  end

  # The programs in test/fixtures/programs make 1,000 Receipts and 50 Sessions in each of 12 rounds. Ruby's
  # makes 1,000 more at its end.
  def test_the_pinned_figures_are_the_programs_own
    { "ruby-exact" => [13_000, 600], "mono-snapshot" => [12_000, 600] }.each do |name, (receipts, sessions)|
      file = File.join(Pins::RECORDINGS, "#{name}.slot")

      assert_equal [receipts, sessions], [objects_of("Receipt", file), objects_of("Session", file, view: :live)]
    end
  end

  # Line 13 of workers.rb keeps streams, whose native memory is far more than the Sessions of line 12.
  def test_the_recording_of_workers_has_their_requests_and_their_leak
    folder = File.join(Pins::RECORDINGS, "ruby-workers")
    requests = report(folder, view: :live, by: :label, class: "Session")["rows"].first
    leak = report(folder)["findings"].first

    assert_equal ["page=sign_in", 80, 2000], requests.values_at("name", "count", "objects")
    assert_equal ["workers.rb:13", "Zlib::Deflate"], leak.values_at("name", "class")
    assert_match(/\[:streams\] → Array → Zlib::Deflate\z/, leak["held_by"])
  end

  def test_a_changed_figure_or_a_lost_field_is_a_breach_and_a_new_field_is_none
    pinned = { "rows" => [{ "objects" => 1 }] }

    assert_empty Pins.breaches(pinned, { "rows" => [{ "objects" => 1, "new" => 2 }] })
    refute_empty Pins.breaches(pinned, { "rows" => [{ "objects" => 2 }] })
    refute_empty Pins.breaches(pinned, { "rows" => [{}] })
  end

  def test_both_adapters_keep_each_probe_and_its_arguments
    adapters = [File.join(LIB, EXTENSION), *Dir.glob("#{LIB}/**/libmono-*.so")]
    probes = adapters.flat_map do |adapter|
      succeed("readelf", "--notes", adapter).out.scan(/Provider: slotlight\s+Name: (\S+).*?Arguments:([^\n]*)/m)
                                            .map { |name, arguments| [name, *arguments.scan(/(-?\d)@/)].join(" ") }
    end

    assert_equal 2, adapters.size
    assert_empty(pinned("probes.txt").reject { |probe| probes.any? { "#{_1} ".start_with?("#{probe} ") } })
  end

  def test_each_command_keeps_its_options
    pinned("options.txt").each do |line|
      command, *options = line.split

      assert_empty options - succeed(COMMAND, "completion", "--after", "--", command, "--").out.split, command
    end
  end

  private

  def pinned(name) = File.readlines(File.join(FIXTURES, name), chomp: true).grep(/\A\w/)
end
