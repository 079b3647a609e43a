// Shops on real data layers, judged by app.database alone. See "Planted bugs" in docs/development.md.
import { afterAll, describe, expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import * as knex from "../apps/layers/knex/config.js";
import * as pdo from "../apps/layers/pdo/config.js";
import * as sequelize from "../apps/layers/sequelize/config.js";
import { objected, unpassed } from "../support/auditing.js";
import { databaseServers } from "../support/databases.js";

const SHOPS = { sequelize, knex, pdo };

/** For the bugs that the shops' own probes miss, and those that another check finds every time. */
const CAUGHT_BY = {
  "order-per-payment": "second-event",
  "beans-outside-transaction": "cut-database",
  "receipt-per-event": "second-event",
  "late-event-overwrites": "event-order",
  "claimed-and-forgotten": "cut-database",
  "any-error-is-duplicate": "dependency-down",
  "mail-blocks-order": "service-down",
  "drink-per-callback": "duplicate",
  "repeat-mails-again": "duplicate",
  "busy-means-handled": "dependency-down",
  "mail-retry-reprints": "service-down",
  "receipt-per-notification": "duplicate",
  "myisam-journal": "cut-database",
  "ddl-commits-early": "cut-database",
  "reconnect-and-go-on": "cut-database",
  "failed-receipt-reopens": "service-down",
};
const ONLY_WARNED = ["order-per-payment", "late-event-overwrites", "short-payment-earns-points"];

const servers = databaseServers();
afterAll(servers.stop);

async function judge({ gateway, database, app }, bug, more) {
  const settings = { ...app(await servers.newDatabase(database), bug), ...(bug && { effect_timeout: "5s" }) };
  return testApplication({ gateway, app: settings, ...more });
}

describe.each(Object.entries(SHOPS))("the shop on %s", (_, shop) => {
  test("passes", { repeats: Number(process.env.REPEATS ?? 1) - 1 }, async () => {
    // They were written for payments alone.
    const result = await judge(shop, "", { skip: ["refund", "dispute"] });
    expect([objected(result.audit), result.warnings, result.ok]).toEqual([{}, [], true]);
  });

  test.each(Object.keys(shop.BUGS))("is caught with %s", async (bug) => {
    const check = CAUGHT_BY[bug] ?? shop.CAUGHT_BY_HAND[bug];
    const { audit } = await judge(shop, bug, { only: ["genuine", check] });
    expect(unpassed(audit)).toEqual({ [check]: ONLY_WARNED.includes(bug) ? "warn" : "fail" });
  });
});
