# frozen_string_literal: true

require_relative "mono_helper"

class MonoNativeTest < MonoTest
  %w[hybrid preemptive].each do |suspend|
    define_method("test_unmanaged_memory_has_its_managed_caller_under_#{suspend}_suspend") do
      result = record_mono("Unmanaged", env: { "MONO_THREADS_SUSPEND" => suspend })
      live = tally(view: :native, by: :site, app: true, of: "bytes")

      assert_empty result.err
      # Five standard errors.
      ["void LoseGlobal", "void LoseImported"].each { assert_in_delta 6e7, live[site_of("Unmanaged", _1)], 2.8e7 }
      ["FreeHGlobal", "free(strdup"].each { assert_equal 0, live.fetch(site_of("Unmanaged", _1), 0) }

      assert_in_delta 6e7, report(view: :native, thread: "worker").dig("total", "bytes"), 2.8e7
    end
  end
end
