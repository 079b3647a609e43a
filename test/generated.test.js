import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedFiles } from "../scripts/generated.js";
import { inProject } from "./support/processes.js";

test.each(Object.entries(await generatedFiles()))("%s is current", (path, text) => {
  expect(readFileSync(inProject(path), "utf8"), "run `npm run generate`").toBe(text);
});
