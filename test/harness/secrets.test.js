import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Masker } from "../../src/harness/app/masker.ts";
import { project } from "../support/projects.js";
import { handler, payAndDeliver, simulator } from "../support/servers.js";

const TELLS_ALL = `require("http").createServer(({ url }, response) => {
  const told = [url, process.env.HOOKLADDER_API_KEY, process.env.HOOKLADDER_TOKEN, process.env.DB_PASSWORD].join(" ");
  console.log(told);
  response.writeHead(url === "/" || url.startsWith("/webhook") ? 200 : 500).end(told);
}).listen(process.env.PORT)`;

test("no report has the token, a key from a query or a short password", async () => {
  const { cwd, test, read } = project(
    {
      start: `"${process.execPath}" server.cjs`,
      env: { DB_PASSWORD: "s3cr3t" },
      webhook: "/webhook?key=in-the-hook",
      invariant: "GET /books?token=in-the-books",
    },
    { steps: ["pay", { expect: { answer: 500 } }, { check: "GET /check?api_key=in-the-check" }] },
  );
  writeFileSync(join(cwd, "server.cjs"), TELLS_ALL);
  const reports = [];
  for (const flags of [["--json", "--junit", "out.xml", "--html", "out.html"], ["--verbose"]]) {
    const { code, stdout, stderr } = await test("case.yaml", "--only", "unsigned", "--token", "the-own-token", ...flags)
      .ended;
    expect(code).toBe(1);
    reports.push(stdout + stderr);
  }
  for (const report of [...reports, read("out.xml"), read("out.html")])
    expect([report.includes("***"), report.match(/.{0,60}(?:in-the-|the-own-token|s3cr3t)/g)]).toEqual([true, null]);
});

test("a short secret is masked as a whole word, and never in a result's own words", () => {
  const masker = new Masker();
  masker.hideSecretsIn({ DB_PASSWORD: "pass", BYPASS_KEY: "true", KEYMAP: "ansi" });
  expect(masker.mask("pass, passed, true, ansi")).toBe("***, passed, true, ansi");
  expect(masker.masked({ verdict: "pass" })).toEqual({ verdict: "pass" });
});

test("a key in an endpoint's query is sent, is never shown, and outlasts an edit of the URL as it is shown", async () => {
  const [sim, shop] = [await simulator(), await handler()];
  await sim.endpoints.add({ name: "shop", url: `${shop.url}?site=a&key=k1` });
  const { url } = await sim.endpoints.get("shop");
  expect(url).toBe(`${shop.url}?site=a&key=***`);
  await sim.endpoints.update("shop", { url: url.replace("site=a", "site=b") });
  const delivery = await payAndDeliver(sim);
  expect([shop.requests[0].url, JSON.stringify(delivery).includes("key=k1")]).toEqual(["/hook?site=b&key=k1", false]);
  await expect(sim.endpoints.update("shop", { url: url.replace("127.0.0.1", "localhost") })).rejects.toThrow("masked");
});
