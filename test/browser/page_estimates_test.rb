# frozen_string_literal: true

require_relative "page_helper"

# What is unsure or missing says so wherever it shows.
class PageEstimatesTest < SlotlightTest
  include Page

  STEADY = <<~RUBY
    class Item; end
    def make = 3000.times { Item.new }
    def keep = $kept << Array.new(300) { "x" * 50 }
    def serve(round) = (make; round % 3 == 0 && keep; GC.start(full_mark: false))
    $kept = []
    400.times { serve(_1) }
  RUBY

  def test_sampled_figures_have_the_errors_of_the_report = assert_errors_shown("--alloc=sampled")

  def test_light_figures_have_the_errors_of_the_report = assert_errors_shown("--alloc=light")

  def test_exact_figures_have_no_errors
    record(STEADY)
    write_page

    refute_match(/±|~|about/, in_page('return page.locator(".timeline, .columns").allInnerTexts();').join)
  end

  def test_that_a_process_was_killed_is_never_folded_away
    program = write("main.rb", "Process.wait(fork { Object.new; Process.kill(:KILL, $$) })")
    succeed(*run_command("--alloc=light"), RUBY, program)
    pids = [*report(*recordings)["processes"].map { _1["pid"] }, *4_194_305..4_194_308]
    write_page(*pids.map { "--pid=#{_1}" })

    assert_match(/\A.*pid \d+: incomplete \(ended by a kill.*\n\d more warnings\z/,
                 in_page('return page.getByLabel("Warnings").innerText();'))
  end

  private

  def assert_errors_shown(mode)
    record(STEADY, mode)
    write_page
    overview, lane, tooltip, matched, callees = read_estimates
    by_site = printed_errors("--by=site")
    of_make = printed_errors("--by=stack", "--match=Object#make")[0]

    assert_equal by_site.first(2), overview.first(2)
    assert_match(/\ALive heap\s+~/, lane)
    assert_match(/\AObject#make\n.* ±#{of_make}%/, tooltip)
    assert_equal ["±#{of_make}%"] * 2, [matched[/±\d+%/], callees[/±\d+%/]]
  end

  # The total's, and then each row's.
  def printed_errors(*flags)
    succeed(COMMAND, "report", "out.slot", "--view=allocations", *flags).out.scan(/\+-(\d+)%/).flatten
  end

  def read_estimates
    in_page(<<~JS)
      const found = [(await page.locator(".biggest").first().innerText()).match(/(?<=±)\\d+/g)];
      found.push(await page.locator(".lane").first().innerText());
      await go({ view: "flame", q: "Object#make" });
      await page.getByRole("application").hover({ position: { x: 20, y: 10 } });
      for (let row = 1; row < 9 && !(await page.getByRole("tooltip").innerText()).startsWith("Object#make"); row++)
        await page.getByRole("application").hover({ position: { x: 20, y: row * 20 + 10 } });
      found.push(await page.getByRole("tooltip").innerText(), await page.locator(".matched").innerText());
      await go({ view: "table", by: "method", q: "Object#make" });
      return [...found, await page.locator("tbody td").nth(3).innerText()];
    JS
  end
end
