// Keeps one browser for many tests. Each line on stdin has a file and a script, and gets a line with a result or an
// error, all as JSON.
import { createInterface } from "node:readline";
import { launch, run } from "./driver.js";

const browser = await launch();
for await (const line of createInterface({ input: process.stdin })) {
  const answer = await run(browser, ...JSON.parse(line)).then(
    (result) => ({ result }),
    (error) => ({ error: error.stack }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
