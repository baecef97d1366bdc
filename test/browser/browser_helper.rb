# frozen_string_literal: true

require_relative "../ruby/test_helper"

# Drives a page in Chromium, or in Firefox with TEST_BROWSER=firefox.
module Browser
  private

  def firefox? = ENV["TEST_BROWSER"] == "firefox"

  # Opens the file, runs `script` with Playwright's `page`, and returns what the script returns. It fails if the page
  # has an error or asks the network for anything.
  def browse(file, script)
    JSON.parse(succeed("node", File.join(__dir__, "browse.js"), path(file), input: script).out)
  end
end
