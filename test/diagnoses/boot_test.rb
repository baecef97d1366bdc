# frozen_string_literal: true

require_relative "../ruby/test_helper"
require_relative "storefront"

# What a new Rails application's boot costs, under Bundler, Zeitwerk and bootsnap.
class BootTest < SlotlightTest
  GEMS = [*ENV.fetch("DIAGNOSIS_GEMS").split(":"), Gem.default_dir].freeze
  ENVIRONMENT = { "GEM_HOME" => GEMS.first, "GEM_PATH" => GEMS.join(":"), "RAILS_ENV" => "development",
                  "PATH" => [File.dirname(RUBY), *GEMS.map { "#{_1}/bin" }, ENV.fetch("PATH")].join(":") }.freeze

  def test_gems_have_their_own_code_with_bootsnap_and_without
    [nil, "1"].each do |is_off|
      rails("runner", "Mail.eager_autoload!; Product", env: { "DISABLE_BOOTSNAP" => is_off })
      live = tally(view: :live, by: :gem, of: "bytes")
      rows = report(view: :requires)["rows"]

      assert_operator live["mail"], :>, 3_000_000
      assert_operator live.slice("bootsnap", "bundled_gems (stdlib)", "zeitwerk").values.sum, :<, live.values.sum / 10
      assert_in_epsilon live["mail"], tally(view: :requires, by: :gem, of: "bytes")["mail"], 0.2
      assert_operator rows.find { _1["name"].end_with?("app/models/product.rb") }["total_bytes"], :>, 0
    end
  end

  private

  def rails(*arguments, env:)
    succeed("env", "-C", Diagnoses::Storefront.root(ENVIRONMENT), *run_command("-o", path("out.slot")), "bin/rails",
            *arguments, env: { **ENVIRONMENT, **env })
  end
end
