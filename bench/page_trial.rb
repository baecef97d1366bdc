# frozen_string_literal: true

require "json"
require_relative "trial"

module Bench
  # Writes the page of a big recording, and times it in Chromium.
  class PageTrial
    USUAL_STACKS = 100_000
    WORKLOAD = File.expand_path("workloads/many_stacks.rb", __dir__.to_s)
    BROWSE = File.expand_path("../test/browser/browse.js", __dir__.to_s)
    # Each figure runs to the frame after the work.
    SCRIPT = <<~JS
      await page.locator("main .card").first().waitFor();
      const painted = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";
      const timed = (work) => page.evaluate(`(async (start) => { ${work}; ${painted}; return performance.now() - start; })(performance.now())`);
      const go = (fragment) => timed(`location.hash = "${fragment}"; await new Promise((done) => (onhashchange = done))`);
      const zoom = (x, y) => timed(`const canvas = document.querySelector(".flame canvas"), at = canvas.getBoundingClientRect(), before = location.hash;
        canvas.dispatchEvent(new MouseEvent("click", { clientX: at.left + ${x}, clientY: at.top + ${y} }));
        if (location.hash === before) throw new Error("no zoom")`);
      const figures = { "first view": await page.evaluate(`(async () => { ${painted}; return performance.now(); })()`) };
      figures["the flame graph"] = await go("view=flame");
      figures["the slowest of three zooms"] = Math.max(await zoom(10, 130), await zoom(10, 330), await zoom(10, 10));
      figures["inverting it"] = await go("view=flame&invert=1");
      figures["a zoom, inverted"] = await zoom(2, 30);
      figures["the film"] = await timed(`location.hash = "view=heap";
        while (!document.querySelector(".screen canvas")) await new Promise(requestAnimationFrame)`);
      figures["a jump in it"] = await go("view=heap&frame=500");
      return [figures, await page.getByRole("status").innerText()];
    JS

    def initialize(directory:, stacks:, rounds:)
      @recording = File.join(directory, "stacks.slot")
      @page = File.join(directory, "stacks.html")
      @stacks = stacks
      @rounds = rounds
    end

    def column
      system({ "STACKS" => @stacks.to_s }, *Trial.launcher("exact --heap-map --max-stacks=50000000", @recording),
             RbConfig.ruby, WORKLOAD, exception: true)
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      into_output = [:child, 1] # : [:child, Integer]
      said = IO.popen([*Trial::SLOTLIGHT, "html", @recording, "-o", @page], err: into_output, &:read)
      { "writing it" => format("%.1f s", Process.clock_gettime(Process::CLOCK_MONOTONIC) - start),
        "size" => format("%.1f MB", File.size(@page) / 1e6),
        "stacks pruned" => said[/middle of (\S+)/, 1] || "0", **in_chromium }
    end

    private

    def in_chromium
      runs = Array.new(@rounds) do
        JSON.parse(IO.popen(["node", BROWSE, @page], "r+") { |pipe| (pipe << SCRIPT).close_write || pipe.read })
      end
      medians = runs.dig(0, 0).keys.to_h { |name| [name, "#{runs.map { _1[0][name] }.sort[@rounds / 2].round} ms"] }
      { "frames" => runs.dig(0, 1)[/of (\d+)/, 1], **medians }
    end
  end
end
