import { expect, test } from "vitest";
import { tablesChanged, without } from "../../src/harness/observe/learned/work.ts";

const orders = (row) => new Map([["orders", { name: "orders", parents: {}, rows: [{ id: "1", ...row }], size: 1 }]]);

test("a column that every event touches is no note of a refund, and a status is", () => {
  const bookkeeping = ["orders.last_event", "orders.status"];
  const changed = (after) =>
    tablesChanged(
      without(orders({ last_event: "a", status: "paid" }), bookkeeping),
      without(orders(after), bookkeeping),
    );
  expect([changed({ last_event: "b", status: "paid" }), changed({ last_event: "b", status: "refunded" })]).toEqual([
    [],
    ["orders"],
  ]);
});
