import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "./support/processes.js";

const PAGES = ["README.md", ...readdirSync(inProject("docs")).map((name) => `docs/${name}`)];

const anchorsIn = (path) =>
  [...readFileSync(path, "utf8").matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES.filter((page) => page.endsWith(".md")))("every link in %s leads somewhere", (page) => {
  const links = [...readFileSync(inProject(page), "utf8").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const path = inProject(file ? join(dirname(page), file) : page);
    return !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
