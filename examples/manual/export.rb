# frozen_string_literal: true

# A job that keeps every row of its report, until it is killed for its memory.
class Report
  def export
    rows = []
    loop do
      rows << ("x" * 10_000)
      sleep 0.01 if (rows.size % 50).zero?
    end
  end
end

Report.new.export
