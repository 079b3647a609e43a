// Reads all that a user's program can depend on from a built checkout.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

/** Each argument, option and subcommand of a help page, with its description. */
function entriesOf(page) {
  const [usage, description, ...sections] = page.split("\n\n");
  const listed = sections.filter((section) => /^(?:Arguments|Options|Commands):/.test(section)).join("\n");
  const entries = [...listed.replace(/\n {3,}/g, " ").matchAll(/^ {2}(\S.*?) {2,}(.*)$/gm)];
  // What a value is called is free to change, but not whether it is needed or repeats.
  const unnamed = (term) => term.replace(" [options]", "").replace(/(?<=[<[])[\w=|-]+/g, "value");
  return Object.fromEntries([
    [unnamed(usage), description.replaceAll("\n", " ")],
    ...entries.map(([, term, text]) => [unnamed(term), text]),
  ]);
}

async function helpPages(root, words = []) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    join(root, "dist/hookladder.js"),
    ...words,
    "--help",
  ]);
  const pages = { [["hookladder", ...words].join(" ")]: entriesOf(stdout) };
  for (const [, name] of (stdout.split("\nCommands:\n")[1]?.split("\n\n")[0] ?? "").matchAll(/^ {2}([\w-]+)/gm)) {
    if (name !== "help") Object.assign(pages, await helpPages(root, [...words, name]));
  }
  return pages;
}

const kindsOf = (object) =>
  Object.fromEntries(
    Object.entries(object).map(([name, value]) => [name, typeof value === "object" ? kindsOf(value) : typeof value]),
  );

/** A refusal of an unknown option lists the known ones. */
async function optionsOf(call) {
  const { fields } = await call({ "?????????????????????": 1 }).catch((error) => error);
  const names = Object.values(fields)[0].split("one of: ")[1].split(", ");
  return Object.fromEntries(names.map((name) => [name, "option"]));
}

export async function readSurface(root) {
  const text = (path) => readFileSync(join(root, path), "utf8");
  const library = await import(pathToFileURL(join(root, "dist/index.js")));
  const { bin, exports, engines } = JSON.parse(text("package.json"));
  const declared = [...text("dist/index.d.ts").matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) =>
    list.match(/\w+(?=\s*(?:,|$))/g),
  );
  const sim = await library.createSimulator();
  try {
    const { info, ...openapi } = await (await fetch(`${sim.url}/control/openapi.json`)).json();
    return {
      help: await helpPages(root),
      openapi,
      scenario: JSON.parse(text("scenario.schema.json")),
      package: { bin, exports, engines },
      library: {
        values: kindsOf(library),
        types: Object.fromEntries(declared.map((name) => [name, "declared"])),
        simulator: kindsOf(sim),
        simulatorOptions: await optionsOf(library.createSimulator),
        auditOptions: await optionsOf(library.audit),
      },
    };
  } finally {
    await sim.close();
  }
}
