# frozen_string_literal: true

require_relative "../ruby/test_helper"

class DemoTest < SlotlightTest
  def test_the_summary_names_both_leaks_with_their_routes
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
    succeed("cc", "-g", "-shared", "-fPIC", *headers, "-o", "thumbnail.so", "#{ROOT}/examples/demo/thumbnail.c")
    succeed(*run_command("--snapshot"), RUBY, "-I#{LIB}", "-I.", "#{ROOT}/examples/demo/shop.rb")
    leaks = report["findings"].first(2).map { _1.values_at("kind", "method", "label", "function") }

    assert_equal [["growth", "Shop.search", "endpoint=search", nil],
                  ["native", "Shop.product", "endpoint=product", "render_thumbnail"]], leaks.sort
  end
end
