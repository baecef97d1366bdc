// Starts the browser that $TEST_BROWSER names, and runs scripts in its pages.
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const BROWSERS = {
  chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" }),
  // This channel drives a stock Firefox, through WebDriver BiDi.
  firefox: () =>
    firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" }),
};
// A step that takes this long has hung, even on a busy machine.
const PATIENCE_MS = 120_000;
const AsyncFunction = (async () => {}).constructor;

export const launch = BROWSERS[process.env.TEST_BROWSER ?? "chromium"];

// Opens the file in a page that shares nothing with earlier ones, and returns what the script returns. A script that
// expects an error takes it out of `problems`.
export async function run(browser, file, script) {
  const page = await browser.newPage({ offline: true });
  try {
    const problems = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && problems.push(message.text()));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(`requested ${request.url()}`));
    await page.goto(pathToFileURL(file).href);
    const result = await AsyncFunction("page", "problems", script)(page, problems);
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return result;
  } finally {
    await page.close();
  }
}
