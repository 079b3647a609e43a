import { expect } from "vitest";
import { newPage } from "./browser.js";

/** The dashboard of the simulator at `url`. A request to anywhere else is one of its `problems`. */
export async function open({ url }, options, query = "") {
  const page = await newPage(options);
  page.on("request", (request) => request.url().startsWith(url) || page.problems.push(request.url()));
  await page.goto(`${url}/${query}`);
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  return Object.assign(page, {
    part: (name) => page.getByRole("region", { name, exact: true }),
    button,
    press: (name, within) => button(name, within).click(),
  });
}

export const labelsOf = (locator) => locator.evaluateAll((nodes) => nodes.map((node) => node.ariaLabel));
export const textOf = (locator) => expect.poll(() => locator.innerText());
export const countOf = (locator) => expect.poll(() => locator.count());
