// Opens the file that is named, runs the script on stdin with `page`, and prints its result as JSON.
// A script that expects an error takes it out of `problems`.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const BROWSERS = {
  chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" }),
  // This channel drives a stock Firefox, through WebDriver BiDi.
  firefox: () =>
    firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" }),
};

const AsyncFunction = (async () => {}).constructor;
const script = AsyncFunction("page", "problems", readFileSync(0, "utf8"));
const browser = await BROWSERS[process.env.TEST_BROWSER ?? "chromium"]();
try {
  const page = await browser.newPage({ offline: true });
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(`requested ${request.url()}`));
  await page.goto(pathToFileURL(process.argv[2]).href);
  const result = await script(page, problems);
  if (problems.length > 0) throw new Error(problems.join("\n"));
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
}
