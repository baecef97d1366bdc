// Opens the file that is named, runs the script on stdin with `page`, and prints its result as JSON.
import { readFileSync } from "node:fs";
import { launch, run } from "./driver.js";

const browser = await launch();
try {
  console.log(JSON.stringify(await run(browser, process.argv[2], readFileSync(0, "utf8"))));
} finally {
  await browser.close();
}
