# frozen_string_literal: true

require_relative "../ruby/test_helper"

# What a new user types first.
class FirstUseTest < SlotlightTest
  SLIPS = { %w[reprot] => "report", %w[htlm] => "html", %w[help rn] => "run", %w[report --veiw gc] => "--view",
            %w[run --snapshots=1 true] => "--snapshot", %w[report --view grwth] => "--view growth",
            %w[report --view alloc] => "--view allocations", %w[export --format prof] => "--format pprof",
            %w[report --by Class] => "--by class" }.freeze

  def test_the_help_leads_with_three_commands
    [slotlight.err, succeed(COMMAND, "--help").out].each do |help|
      assert_equal %w[run report html], help[/.*?^Commands/m].scan(/^  slotlight (\w+)/).flatten
    end
  end

  def test_a_slip_gets_the_nearest_right_word
    SLIPS.each { |typed, meant| assert_one_line(/; did you mean #{meant}\?$/, slotlight(*typed).err) }
  end

  def test_another_word_gets_no_guess
    [%w[profile], %w[report --view leaks], %w[report --json=yes], %w[report --x]].each do |typed|
      assert_one_line(/\A(?!.*did you mean)/, slotlight(*typed).err)
    end
  end

  def test_report_with_no_file_takes_all_of_the_latest_run
    program = write("main.rb", "class Item; end\nARGV[0].to_i.times { Item.new }\nProcess.wait(fork { Item.new })")
    { "a" => 100, "z" => 200, "m" => 300 }.each do |name, count|
      succeed(COMMAND, "run", "-q", "-o", "#{name}.slot", "--", RUBY, program, count.to_s)
    end
    FileUtils.touch(path("a.slot"))
    write("notes.slot", "no recording")
    answer = JSON.parse(succeed(COMMAND, *%w[report --view allocations --class Item --json]).out)

    assert_equal [301, 2], [answer.dig("total", "objects"), answer["processes"].size]
  end
end
