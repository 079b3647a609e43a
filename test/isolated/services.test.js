import { expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { unpassed } from "../support/auditing.js";
import { allThatIsSaid } from "../support/learned-schemas.js";
import { pooledApp, project } from "../support/projects.js";

const shop = (way, more) =>
  pooledApp("${HOOKLADDER_TMP}/shop.db", way, {
    env: { SMTP_URL: "${HOOKLADDER_SMTP_URL}" },
    services: ["courier.example"],
    ...more,
  });
const only = ["duplicate", "service-down", "crash-after-ack"];
const DOUBLED = { duplicate: "fail" };

test.concurrent.each([
  ["mails calls", {}, /mail "Terima kasih 🌺" was sent once; courier.example "POST \/v1\/pickups" was sent once/],
  ["calls plain-http", {}, /courier.example "POST/],
  ["mails notifies-again", DOUBLED, /was sent 3 times, and once for a single delivery/],
  ["mails nameless notifies-again", DOUBLED, /books didn't balance: mail .* was sent 3 times/],
  ["calls notifies-again", DOUBLED, /pickups" was sent 3 times/],
  ["calls keyed notifies-again", {}, /pickups" was sent once/],
  ["calls notifies-first", { "service-down": "fail" }, /fulfilled nothing until they were back/],
  ["mails notifies-first swallows", { "service-down": "fail" }, /never fulfilled/],
])("a shop that '%s' is judged by what it sends", async (way, verdicts, words) => {
  const result = await testApplication({ app: shop(way), only });
  expect([unpassed(result.audit), allThatIsSaid(result)]).toEqual([verdicts, expect.stringMatching(words)]);
});

test("mail adds to a probe, with no database", async () => {
  const app = shop("mails notifies-again", { database: undefined, probe: "GET /probe/${HOOKLADDER_EXTERNAL_ID}" });
  app.env.DATABASE = "${HOOKLADDER_TMP}/shop.db";
  expect(unpassed((await testApplication({ app, only })).audit)).toEqual(DOUBLED);
});

test("a service answers as it is told to", async () => {
  const folder = project(
    shop("calls", { services: [{ host: "Courier.example", status: 201, json: { tracking: "T1" } }] }),
  );
  await folder.test("--only", "genuine", "--app-log", "app.log").ended;
  expect(folder.read("app.log")).toContain('courier 201 {"tracking":"T1"}');
});

test.each([
  [["https://courier.example/v1"], "a host's name alone"],
  [["localhost"], "the service's own name"],
  [[{ host: "courier.example", status: 99 }], "status"],
  [["api.stripe.com"], "is the gateway"],
])("the services %j are refused", async (services, message) => {
  expect(await project(shop("", { services })).test("--gateway", "stripe").ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
