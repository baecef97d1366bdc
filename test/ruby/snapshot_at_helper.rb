# frozen_string_literal: true

require_relative "control_helper"
require_relative "heap_helper"

# What the tests of `--snapshot-at` share.
module SnapshotAtHelper
  include ControlHelper
  include HeapHelper

  # With the GC off, only a snapshot collects. So a program can wait for one, however slow the machine.
  PRELUDE = <<~'RUBY'.tr("\n", ";")
    GC.disable
    COLLECTIONS = GC.count
    def resident = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i * 1024
    def await_snapshot = (nil while GC.count == COLLECTIONS)
    def fill(list, bytes) = ((bytes - resident) / 10_100).to_i.times { list << ("x" * 10_000) }
  RUBY

  # An export that holds its rows in a local variable, up to 70 MB, and then runs `afterwards`.
  def export(afterwards = "nil") = <<~RUBY
    #{PRELUDE}class Report
      def export
        rows = []
        fill(rows, 70e6)
        await_snapshot
        #{afterwards}
        rows.size
      end
    end
    def serve = Thread.new { Thread.current.name = "worker"; Slotlight.label(job: "export") { Report.new.export } }.value
  RUBY

  ROWS = /Thread worker \[job=export\] in Report#export \(main.rb:[45]\) → rows → Array/

  private

  def snapshots(file = "out.slot")
    result = slotlight("heap", file, "--json")
    result.status.success? ? JSON.parse(result.out)["snapshots"] : 0.tap { assert_match(/no snapshot/, result.err) }
  end

  def biggest_holder(file = "out.slot") = heap(file).dig("holders", 0, "path").join(" → ")

  def opening(*files) = report(*files).dig("symptom", "lines")
end
