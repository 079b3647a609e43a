import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { initProject } from "../../src/harness/init/init.ts";
import { readConfigFile } from "../../src/shared/config/config-file.ts";
import { cli } from "../support/processes.js";
import { tempFolder } from "../support/servers.js";

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test.each([
  ["Node", "standard", "npm start", { "package.json": '\ufeff{"scripts":{"start":"x"},"dependencies":{"svix":"1"}}' }],
  ["Node", "kasera", "node app.js", { "package.json": '{"name":"pinstripe"}', "app.js": "" }],
  [
    "Laravel",
    "midtrans",
    "artisan serve",
    { artisan: "", "package.json": "{}", "composer.json": '{"require":{"midtrans/midtrans-php":"2"}}' },
  ],
  ["PHP", "kasera", "-t public", { "public/index.php": "" }],
  ["Django", "stripe", "manage.py runserver", { "manage.py": "", "requirements.txt": "# xendit later\nstripe==9" }],
  ["Python", "kasera", "flask --app app", { "app.py": "import flask" }],
  ["Go", "xendit", "go run .", { "go.mod": "module stripe-free\nrequire github.com/xendit/xendit-go v7" }],
  ["Rails", "kasera", "bin/rails server", { Gemfile: 'gem "rails"', "package.json": "{}" }],
  [null, "kasera", "FILL_IN", {}],
])("a %s folder that uses %s gets a file that reads", async (stack, gateway, start, files) => {
  const folder = folderWith(files);
  expect(await initProject(folder)).toMatchObject({ stack, gateway });
  const { settings, app } = readConfigFile(join(folder, "hookladder.yaml"), {});
  expect([settings.gateway, app.start]).toEqual([gateway, expect.stringContaining(start)]);
});

test("it says what is left to fill in, and never overwrites a file", async () => {
  const cwd = folderWith({ "go.mod": "" });
  expect((await cli(["init"], { cwd })).stdout).toMatch(/Left to fill in:.*app.probe/s);
  writeFileSync(join(cwd, "hookladder.yaml"), "mine");
  expect(await cli(["init"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
  expect(readFileSync(join(cwd, "hookladder.yaml"), "utf8")).toBe("mine");
});
