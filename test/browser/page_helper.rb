# frozen_string_literal: true

require_relative "browser_helper"

# Writes the HTML report, and reads it as a user would.
module Page
  include Browser

  # What the scripts of these tests can call.
  TOOLS = <<~JS
    await page.locator("main").waitFor();
    const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
    const open = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
    const go = (state) => page.evaluate((fragment) => new Promise((done) => {
      addEventListener("hashchange", done, { once: true });
      location.hash = fragment;
    }), new URLSearchParams(state).toString());
    // As a hand does it: the page may redraw between the press and the release.
    const slowClick = async (target, meanwhile = () => page.evaluate(() => new Promise(requestAnimationFrame))) => {
      await target.hover();
      await page.mouse.down();
      await meanwhile();
      await page.mouse.up();
    };
    const values = (within) => page.locator(`${within} data`).evaluateAll((all) => all.map((figure) => Number(figure.value)));
    // For each such element, its figures, each with its error.
    const estimates = (within) => page.locator(within).evaluateAll((all) => all.map((part) =>
      [...part.querySelectorAll("data")].map((figure) => [Number(figure.value), Number(figure.nextSibling?.dataset?.error ?? 0)])));
    const pointed = async () => [await page.locator(".pointed strong").innerText(), ...(await values(".pointed"))];
    const showAllRows = () =>
      page.evaluate(() => { for (let more; (more = document.querySelector("[data-key=more]")); ) more.click(); });
    // Each row's name, and then its figures.
    const rows = async (name = "Rows") => {
      await showAllRows();
      return page.locator(`table[aria-label=${name}] tbody tr`).evaluateAll((all) => all.map((row) => [
        row.querySelector(".name").lastElementChild?.title || row.querySelector(".name").textContent,
        ...[...row.querySelectorAll("data")].map((figure) => Number(figure.value)),
      ]));
    };
  JS

  private

  def write_page(*arguments) = succeed(SlotlightTest::COMMAND, "html", *recordings, *arguments, "-o", "out.html")

  def in_page(script) = browse("out.html", TOOLS + script)

  # For each state, the table's figures by name.
  def tables(*states)
    in_page(<<~JS).map { |rows| rows.to_h { |name, *figures| [name, figures] } }
      const found = [];
      for (const state of #{states.to_json}) {
        await go({ view: "table", ...state });
        found.push(await rows());
      }
      return found;
    JS
  end

  def own_figures(table) = table.transform_values { _1.first(2) }.reject { |_, figures| figures == [0, 0] }

  def reported(*fields, **options)
    rows = report(*recordings, **options)["rows"].to_h { |row| [row["name"], row.values_at(*fields)] }
    rows.reject { |_, figures| figures.all?(0) }
  end
end
