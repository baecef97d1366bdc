// Opens each file in speedscope itself, saves it from there, and prints each profile's self weight by frame.
// A file of speedscope's own format must first fit its schema.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { chromium } from "playwright-core";

const release = new URL("../../node_modules/speedscope/dist/release/", import.meta.url);

function checkSchema(file) {
  const fits = new Ajv().compile(JSON.parse(readFileSync(new URL("file-format-schema.json", release), "utf8")));
  if (!fits(JSON.parse(readFileSync(file, "utf8")))) throw new Error(JSON.stringify(fits.errors));
}

// speedscope saves every profile as events that open and close frames.
function summarize({ name, unit, events }, frames) {
  const self = new Map();
  const open = [];
  let depth = 0;
  let last = 0;
  for (const { type, frame, at } of events) {
    if (open.length > 0 && at > last) self.set(open.at(-1), (self.get(open.at(-1)) ?? 0) + at - last);
    last = at;
    if (type === "O") depth = Math.max(depth, open.push(frames[frame].name));
    else open.pop();
  }
  return { name, unit, depth, self: Object.fromEntries(self) };
}

async function read(browser, file) {
  if (file.endsWith(".speedscope")) checkSchema(file);
  const page = await browser.newPage({ offline: true, viewport: { width: 400, height: 300 } });
  page.setDefaultTimeout(1000 * Number(process.env.PATIENCE ?? 180));
  const refusal = new Promise((_, reject) => {
    page.on("dialog", (dialog) => reject(new Error(dialog.message())));
    page.on("console", (line) => line.text().startsWith("Failed to load") && reject(new Error(line.text())));
  });
  await page.goto(new URL("index.html", release).href);
  await page.setInputFiles("#file", file);
  await Promise.race([refusal, page.getByText("Export").waitFor()]);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Export").dispatchEvent("click"),
  ]);
  const saved = JSON.parse(readFileSync(await download.path(), "utf8"));
  await page.close();
  return { name: saved.name, profiles: saved.profiles.map((profile) => summarize(profile, saved.shared.frames)) };
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--enable-unsafe-swiftshader"],
});
try {
  const results = [];
  for (const file of process.argv.slice(2)) results.push(await read(browser, file));
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
