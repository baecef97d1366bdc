# frozen_string_literal: true

require_relative "page_helper"

# The Overview opens with the summary's diagnosis.
class PageFindingsTest < SlotlightTest
  include Page

  LEAK = <<~RUBY
    $log = []
    def audit
      $log << ("x" * 5000) # the leak
    end
    def serve = 100.times { 60.times { audit }; 3000.times { Object.new }; GC.start; sleep 0.02 }
  RUBY

  def test_a_finding_leads_to_its_row_its_source_and_its_holder
    record("\uFEFF#{"#{LEAK}serve\n".gsub("\n", "\r\n")}", "--snapshot")
    write_page("--source")
    finding = report["findings"][0]
    row, lines, counts, holders = in_page(<<~JS)
      const card = page.getByLabel("Findings").getByRole("listitem").first();
      await card.getByRole("link").first().click();
      await page.getByLabel("Source").waitFor();
      const found = [await values("[aria-label=Rows] [aria-current]"), await page.locator(".source .code").allTextContents(), await values(".source")];
      await page.evaluate(() => history.back());
      await card.getByRole("link").last().click();
      await page.getByLabel("Paths").waitFor();
      return [...found, await rows("Paths")];
    JS

    assert_equal tally(view: :growth, of: "bytes")["main.rb:3"], row[0]
    assert_equal LEAK.lines(chomp: true), lines.first(5)
    assert_includes counts, row[0]
    assert_equal([[finding["held_by"], 6000]], holders.map { _1.values_at(0, 3) })
  end

  def test_the_parts_of_resident_memory_are_drawn_and_lead_to_their_tables
    record("$kept = Array.new(400) { 'x' * 100_000 }")
    write_page
    keys, layers, top_row = in_page(<<~JS)
      const card = page.locator(".memory");
      const found = [await card.locator(".legend > *").allInnerTexts(), await card.locator("path[fill]").count()];
      await card.getByRole("link", { name: "object buffers" }).click();
      await page.getByLabel("Rows").waitFor();
      return [...found, (await rows())[0][0]];
    JS
    parts = tally(view: :memory, of: "bytes")

    assert_includes keys, format("object buffers %.1f MB", parts["object buffers"] / 1e6)
    assert_equal [parts.size, "main.rb:1"], [layers, top_row]
  end

  def test_a_card_has_the_summarys_words_and_chart_and_leads_to_its_process_and_label
    record("#{LEAK}Process.wait(fork { Slotlight.label(job: '<b>') { serve } })", ruby: ["-I#{LIB}", "-rslotlight"])
    write_page
    summary = report(*recordings)
    finding = summary["findings"][0]
    symptom, cards, points, chosen = read_overview

    assert_equal [summary.dig("symptom", "lines"), summary["findings"].size], [symptom, cards.size]
    [*finding.values_at("text", "next"), "main.rb:3 under job=<b> in"].each { assert_includes cards[0], _1 }

    assert_equal finding.dig("chart", "points").size, points
    assert_match(/pid #{finding["pid"]},.*job=<b>\z/, chosen.join(","))
  end

  def test_a_healthy_program_has_the_verdict_and_no_card
    record("20.times { 1000.times { Object.new }; sleep 0.02 }")
    write_page
    shown = in_page(<<~JS)
      return [await page.getByLabel("Symptom").locator("strong").innerText(), await page.getByLabel("Findings").isVisible()];
    JS

    assert_equal [report.fetch("verdict"), false], shown
  end

  private

  def read_overview
    in_page(<<~JS)
      const cards = page.getByLabel("Findings").getByRole("listitem");
      const line = await cards.first().locator("path[stroke]").getAttribute("d");
      const found = [await page.getByLabel("Symptom").locator("p").allInnerTexts(), await cards.allInnerTexts(), line.match(/,/g).length];
      await cards.first().getByRole("link").first().click();
      await page.locator(".panel").waitFor();
      return [...found, await page.locator("option:checked").allTextContents()];
    JS
  end
end
