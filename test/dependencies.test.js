import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject, start } from "./support/processes.js";
import { tempFolder } from "./support/servers.js";

/** A copy of the build, beside a better-sqlite3 that says it is this version and has no binary. */
function installedWith(version) {
  const root = tempFolder();
  const sqlite = join(root, "node_modules/better-sqlite3");
  for (const name of ["dist", "package.json", "schema.sql"])
    cpSync(inProject(name), join(root, name), { recursive: true });
  mkdirSync(sqlite, { recursive: true });
  cpSync(inProject("node_modules/better-sqlite3/lib"), join(sqlite, "lib"), { recursive: true });
  writeFileSync(join(sqlite, "package.json"), JSON.stringify({ version, main: "lib/index.js" }));
  for (const name of readdirSync(inProject("node_modules")).filter((each) => each !== "better-sqlite3")) {
    symlinkSync(inProject(`node_modules/${name}`), join(root, "node_modules", name));
  }
  return (...args) => start([join(root, "dist/hookladder.js"), ...args]).ended;
}

const oneLine = (text) => ({ code: 3, stdout: "", stderr: expect.stringMatching(new RegExp(`^.*${text}.*\n$`)) });

test("a missing binary gets one line that says what to run", async () => {
  const run = installedWith("12.9.0");
  expect(await run("serve", "--port", "0")).toEqual(oneLine("npm rebuild better-sqlite3"));
  expect(await run("receive", "--port", "0", "--secret", "s")).toEqual(oneLine("npm rebuild better-sqlite3"));
});

test.runIf(Number(process.versions.napi) < 10)("so does version 13, on a Node that it would crash", async () => {
  expect(await installedWith("13.2.0")("serve", "--port", "0")).toEqual(oneLine("npm install better-sqlite3@12"));
});

test("sending leaves the global fetch with Node's own dispatcher", async () => {
  const script = `
    import { loadUndici } from "${new URL("../dist/transport/undici.js", import.meta.url)}";
    const { Agent, getGlobalDispatcher } = loadUndici();
    console.log(getGlobalDispatcher() instanceof Agent);
  `;
  expect(await start(["--input-type=module", "-e", script]).ended).toEqual({ code: 0, stdout: "false\n", stderr: "" });
});
