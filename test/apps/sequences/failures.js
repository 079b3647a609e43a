import { bug } from "./bugs.js";
import { transactWhenUp } from "./database.js";
import { covers, findOrder, settle } from "./orders.js";
import { ship } from "./warehouse.js";

const PATIENCE = 3;
let failuresInARow = 0;

/** The events that were refused and haven't got in since, by id. */
export const refused = new Map();

export function noteSuccess(event) {
  failuresInARow = 0;
  refused.delete(event.id);
}

/** Returns the status to answer with, for an event that couldn't be stored. */
export function noteFailure(event) {
  failuresInARow += 1;
  const attempts = (refused.get(event.id)?.attempts ?? 0) + 1;
  refused.set(event.id, { ...event, attempts });
  if (bug("third-failure-ships-directly") && attempts === PATIENCE) transactWhenUp(() => expedite(event));
  if (bug("open-breaker-buffers-in-memory") && failuresInARow > PATIENCE) {
    // The gateway's gaps grow to hours, so a long outage is ridden out here.
    transactWhenUp(() => settle(event));
    return 202;
  }
  return 503;
}

/** The buyer has waited long enough: send the goods, and let the retry do the paperwork. */
function expedite(event) {
  const order = findOrder(event.orderId);
  if (event.outcome === "paid" && covers(event, order) && order.state !== "paid") ship(order);
}
