# frozen_string_literal: true

require_relative "test_helper"

class GeneratedCodeTest < SlotlightTest
  def setup
    super
    write("gems/tool-1.0/lib/tool.rb", "class Item; end\ndef work = 7.times { Item.new }")
    write("gems/tool-1.0/exe/tool", "require_relative '../lib/tool'\nwork")
  end

  def test_a_wrapper_is_its_gems_code_wherever_it_lies
    %w[bin/tool usr/local/tool3.1].each do |wrapper|
      assert_equal ["gem"], code_of(wrapper, "def run = load('#{@dir}/gems/tool-1.0/exe/tool')\nrun")
    end
  end

  def test_a_stub_that_starts_a_library_is_that_gems_code
    assert_equal ["gem"], code_of("bin/tool", "require './gems/tool-1.0/lib/tool'\nwork")
  end

  def test_a_script_of_the_users_own_stays_theirs
    assert_equal ["app"], code_of("bin/import", "require './gems/tool-1.0/lib/tool'\nwork")
    assert_equal ["app"], code_of("bin/tool", "require './gems/tool-1.0/lib/tool'\n2.times { work }")
  end

  def test_templates_are_named_by_their_files
    record(<<~RUBY)
      require "erb"
      class Item; end
      def compile(name, file) = Class.new { class_eval("def \#{name} = Item.new", file) }.new.send(name)
      compile("_app_views_v__show_html_erb___1234567890123_4480", "/srv/1/app/views/v2/show.html.erb")
      compile("_app_views_v__show_html_erb__98765432109876_120", "/srv/2/app/views/v2/show.html.erb")
      compile("__tilt_4480", "/srv/views/index.slim")
      ERB.new("<%= Item.new %>").tap { _1.filename = "/srv/mail/hello.erb" }.result
    RUBY

    assert_equal({ "app/views/v2/show.html.erb" => 2, "views/index.slim" => 1, "mail/hello.erb" => 1 },
                 tally(class: "Item", by: :method))
  end

  def test_endless_file_names_of_evaluated_code_share_a_pattern
    record(<<~RUBY)
      class Item; end
      30_000.times { eval("Item.new", nil, "views/page-\#{_1}.erb") }
      %w[views/page-7.erb views/late.erb].each { eval("Item.new", nil, _1) }
      ("aaa".."zzz").each { eval("Item.new", nil, _1) }
    RUBY
    files = tally(class: "Item", by: :file)

    assert_equal [2, 1, 30_000 + 2 + (26**3)],
                 [*files.values_at("views/page-7.erb", "views/late.erb"), files.values.sum]
    assert_in_delta 20_000, files["views/page-*.erb"], 5
    assert_in_delta (26**3) - 10_000, files["(evaluated code)"], 5
    assert_match(/more than 10,000 file names/, report["warnings"].join)
  end

  def test_a_long_constant_keeps_both_ends_on_a_terminal
    require "pty"
    require "io/console"
    name = "#{"Long" * 30}Invoice"
    record("module Billing; class #{name}; end; end; $kept = Array.new(9999) { Billing::#{name}.new }")
    PTY.open do |screen, terminal|
      terminal.winsize = [24, 80]
      finish(launch(COMMAND, "report", "out.slot", *%w[--view live --by class --top 1], out: terminal))
      terminal.puts "END"

      assert_match(/ Billing::Long\w*\.\.\.\w*LongInvoice\s/, screen.gets("END"))
    end
  end

  private

  def code_of(script, source)
    succeed(*run_command, RUBY, write(script, source))
    report(view: :allocations, class: "Item", app: true)["rows"].map { _1["code"] }
  end
end
