import { afterAll, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.js";

const browser = await launchChromium();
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
