import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { bug } from "./bugs.js";
import { all, change, transactWhenUp } from "./database.js";
import { refused } from "./failures.js";
import { findOrder, pay } from "./orders.js";
import { ship } from "./warehouse.js";

// What a graceful stop tells the next process. It is a file, because the database may be down just then.
const HANDOVER = `${process.env.DATABASE}.handover`;
const handover = existsSync(HANDOVER) ? JSON.parse(readFileSync(HANDOVER, "utf8")) : { newest: 0, unfinished: [] };
let newest = 0;

export const predatesHandover = (event) => event.createdAt < handover.newest;

export function noteProgress(event) {
  if (event.createdAt > newest) newest = event.createdAt;
}

export function startUp() {
  rmSync(HANDOVER, { force: true });
  transactWhenUp(() => {
    for (const order of all("SELECT orders.* FROM backorders JOIN orders ON id = order_id")) ship(order);
    change("DELETE FROM backorders");
    if (bug("start-up-purges-lapsed-orders")) change("DELETE FROM orders WHERE state IN ('expired', 'failed')");
    for (const order of handover.unfinished.map(findOrder)) if (order) pay(order);
  });
}

export function shutDown() {
  if (bug("resumes-from-newest-event") || bug("handover-forgets-event-type")) {
    const unfinished = bug("handover-forgets-event-type") ? [...refused.values()].map((event) => event.orderId) : [];
    writeFileSync(HANDOVER, JSON.stringify({ newest, unfinished }));
  }
  process.exit(0);
}
