# frozen_string_literal: true

require "io/wait"
require_relative "../ruby/test_helper"

# Drives a page in Chromium, or in Firefox with TEST_BROWSER=firefox.
module Browser
  # A browser takes longer to start than most tests take, so the next test gets the same one.
  IDLE = Queue.new

  Minitest.after_run { IDLE.pop.close until IDLE.empty? }

  private

  def firefox? = ENV["TEST_BROWSER"] == "firefox"

  # Opens the file, runs `script` with Playwright's `page`, and returns what the script returns. It fails if the page
  # has an error or asks the network for anything.
  def browse(file, script)
    browser = take_browser
    browser.puts(JSON.generate([path(file), script]))
    line = browser.wait_readable(3 * patience) && browser.gets
    unless line
      Process.kill(:TERM, browser.pid)
      flunk "the browser hangs or has ended"
    end
    IDLE << browser
    answer = JSON.parse(line)
    answer["error"] ? flunk(answer["error"]) : answer["result"]
  end

  def take_browser
    IDLE.pop(true)
  rescue ThreadError
    IO.popen(["node", File.join(__dir__, "serve.js")], "r+", encoding: "UTF-8")
  end
end
