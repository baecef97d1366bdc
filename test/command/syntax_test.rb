# frozen_string_literal: true

require_relative "../ruby/test_helper"

class SyntaxTest < SlotlightTest
  def test_the_check_names_each_release_that_refuses_a_file
    write("only_3_3_0.rb", "def respond(&) = Dir.chdir { finish(&) }\n")
    write("before_3_2.rb", "def pass(*) = other(*)\n")
    write("none.rb", "def (\n")
    write("fine.rb", "def respond(&block) = Dir.chdir { finish(&block) }\n")
    result = execute(File.join(ROOT, "bin/check-syntax"), *Dir.glob(path("*.rb")))
    refusals = result.err.scan(%r{^Ruby (\S+): #{@dir}/(\w+)}).group_by(&:last).transform_values { _1.map(&:first) }

    assert_equal 1, result.status.exitstatus
    assert_equal({ "only_3_3_0" => ["3.3.0"], "before_3_2" => ["3.1.0"] }, refusals.except("none"))
    assert_empty %w[3.1.0 3.2.0 3.3.0 3.4.0 4.0.0] - refusals["none"]
  end
end
