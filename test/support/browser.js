import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";

function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM_PATH ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("These tests need Chromium. Put it on the PATH, or set CHROMIUM_PATH.");
  return found;
}

const browser = await chromium.launch({ executablePath: findChromium() });
afterAll(() => browser.close());

/** A page whose script errors and policy violations are collected in `problems`. */
export async function newPage(options) {
  const context = await browser.newContext(options);
  onTestFinished(() => context.close());
  const page = Object.assign(await context.newPage(), { problems: [] });
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy/i.test(message.text()) && page.problems.push(message.text()),
  );
  return page;
}

export const overflowsSideways = (page) => page.evaluate("document.documentElement.scrollWidth > innerWidth");
