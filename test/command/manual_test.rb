# frozen_string_literal: true

require "pty"
require "io/wait"
require_relative "../ruby/test_helper"

# The man page through groff, and the completion through real shells.
class ManualTest < SlotlightTest
  TYPED = { "hea" => %w[heap heapmap], "report --vi" => %w[--view], "report a.slot --view li" => %w[lifetimes live],
            "export --format=ch" => %w[chrome], "ctl 1 sta" => %w[start status],
            "ctl 1 start --alloc l" => %w[light] }.freeze

  def test_the_man_page_has_every_word_of_every_help_and_groff_has_no_warning
    page = succeed("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", input: succeed(COMMAND, "manual").out)
    words = page.out.split.join(" ")

    assert_empty page.err
    commands.each do |command|
      assert_includes words, succeed(COMMAND, command, "--help").out.split.drop(1).join(" ")
    end
  end

  def test_every_option_is_in_its_commands_help
    commands.each do |command|
      help = succeed(COMMAND, command, "--help").out

      assert_empty offers(command, "--") - ["--help"] - help.scan(/--[a-z-]+/), command
    end
  end

  def test_nothing_is_offered_twice
    lists = [commands, offers("help", "")] + commands.flat_map do |command|
      options = offers(command, "--")
      [options, offers(command, ""), *options.map { offers(command, _1, "") }]
    end

    assert_operator lists.size, :>, 150
    lists.each { assert_equal _1.uniq, _1 }
  end

  def test_every_command_that_reads_recordings_has_the_filters
    %w[report html heap diff check top push export heapmap].each do |command|
      assert_empty %w[--from --to --pid --thread --label --class --match] - offers(command, "--"), command
    end
  end

  def test_every_value_that_is_offered_is_taken
    values = (commands - %w[completion]).flat_map do |command|
      offers(command, "--").flat_map { |option| offers(command, option, "").map { [command, "#{option}=#{_1}"] } }
    end
    values = values.select { |command, value| value.start_with?("--") && command != "ctl" }

    assert_operator values.size, :>, 70
    values.each { |command, value| refute_match(/must be|there is no/, slotlight(command, value).err, value) }
  end

  def test_fish_completes
    TYPED.each do |typed, expected|
      script = "slotlight completion fish | source; complete -C 'slotlight #{typed}'"

      assert_empty expected - succeed("fish", "--no-config", "-c", script, env:).out.split(/[\s=]/), typed
    end
  end

  def test_bash_completes_in_a_terminal
    assert_completes %w[bash --norc -i], "source <(slotlight completion bash)"
  end

  def test_zsh_completes_in_a_terminal
    assert_completes %w[zsh -f -i], "autoload compinit; compinit -u -D; source <(slotlight completion zsh)"
  end

  def test_an_unknown_shell_gets_one_line
    assert_one_line(/bash, zsh or fish/, slotlight("completion", "csh").err)
  end

  private

  def commands = offers("")

  def offers(*words) = succeed(COMMAND, "completion", "--after", "--", *words).out.split

  def env = { "PATH" => "#{File.dirname(COMMAND)}:#{ENV.fetch("PATH")}", "HOME" => @dir, "TERM" => "dumb" }

  # Each line is completed, and then made into a command that writes it down.
  def assert_completes(shell, setup)
    write("shop.slot", "")
    lines = { "rep" => "report", "report sh" => "report shop.slot", "report --vi" => "report --view",
              "report --view gro" => "report --view growth", "export --format=ch" => "export --format=chrome" }
    PTY.spawn(env, *shell, chdir: @dir) do |screen, keys, pid|
      @groups << pid
      keys.write("#{setup}; bindkey -e\n", *lines.keys.map { "slotlight #{_1}\t >>typed\x01echo \n" }, ">done\n")
      wait_until { screen.read_nonblock(4096, exception: false) && File.exist?(path("done")) }
    end

    assert_equal lines.values.map { "slotlight #{_1}" }, File.readlines(path("typed"), chomp: true)
  end
end
