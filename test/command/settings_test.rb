# frozen_string_literal: true

require_relative "../ruby/control_helper"

# One row of SL_SETTINGS is all that a setting needs.
class SettingsTest < SlotlightTest
  include ControlHelper

  TRIAL_ROW = 'ROW(uint32_t, trial_depth, "trial-depth", SL_TAKES_NUMBER(3, 9), .fallback = "4", .help = "how deep")'

  def test_a_new_row_is_a_flag_a_variable_a_line_of_help_and_an_offer
    trial = build_with(TRIAL_ROW)
    wanted = "must be a number from 3 to 9"

    assert_includes succeed(trial, "run", "-q", "--trial-depth=7", "--", "env").out, "SLOTLIGHT_TRIAL_DEPTH=7\n"
    assert_includes execute(trial, "run", "env", env: { "SLOTLIGHT_TRIAL_DEPTH" => "2" }).err, "_DEPTH #{wanted}"
    assert_includes execute(trial, "ctl", idle_ruby.pid.to_s, "start", "--trial-depth=2").err, "--trial-depth #{wanted}"
    assert_includes succeed(trial, "manual").out, "how deep (default 4)"
    %w[run ctl].each do |command|
      assert_match(/--trial-depth N +how deep \(default 4\)/, succeed(trial, command, "--help").out)
      assert_includes succeed(trial, "completion", "--after", "--", command, "--").out, "--trial-depth\n"
    end
  end

  def test_each_flag_is_a_variable_and_a_keyword_that_refuse_alike
    keywords = names.map { _1.tr("-", "_") }
    refusals = run_with_api(<<~RUBY).out.lines
      #{keywords}.each { |name| Slotlight.start(name.to_sym => "x" * 5000) rescue puts $!.message }
    RUBY

    keywords.zip(refusals) do |name, refusal|
      variable = "SLOTLIGHT_#{name.upcase}"
      reason = refusal[/\A#{name}( must be .*), not/, 1]

      assert_includes slotlight("run", "env", env: { variable => "x" * 5000 }).err, variable + reason
    end
  end

  def test_each_setting_is_in_the_signatures_and_the_manual
    signatures, manual = %w[sig/slotlight.rbs docs/recording.md].map do |file|
      File.read(File.join(ROOT, file), encoding: "UTF-8")
    end

    assert_operator names.size, :>=, 20
    assert_empty(names.reject { signatures.scan("?#{_1.tr("-", "_")}:").size >= 2 && manual.match?(/`--#{_1}[ `]/) })
  end

  def test_the_flag_switches_control_off
    program = converse(COMMAND, "run", "--idle", "--control", "off", "--", RUBY,
                       write("main.rb", "$stdout.sync = true\n#{OBEDIENT}"))

    assert_one_line(/does not listen/, refusal("ctl", program.pid, "status"))
  end

  private

  def names = succeed(COMMAND, "completion", "--after", "--", "run", "--").out.scan(/^--(.*)/).flatten - ["help"]

  # The command, with none of the libraries that it can do without.
  def build_with(row)
    header = File.read(File.join(ROOT, "src/config/settings.h"), encoding: "UTF-8")
    write("changed/config/settings.h", header.sub("#define SL_SETTINGS(ROW)") { "#{_1} #{row}" })
    sources = Dir.glob("#{ROOT}/src/*/*.c").grep_v(%r{/src/recorder/})
    lacks = %w[PNG ZLIB CURL CURSES DW].map { "-DSL_HAVE_#{_1}=0" }
    succeed("cc", "-std=gnu11", "-D_GNU_SOURCE", '-DSL_VERSION="0"', %(-DSL_ROOT="#{ROOT}"), *lacks, "-Ichanged",
            "-I#{ROOT}/src", "-I#{ROOT}/include", *sources, "-o", "trial", "-lm", "-ldl", "-pthread")
    path("trial")
  end
end
