import { bug } from "./bugs.js";
import { change, transact } from "./database.js";
import { readEvent } from "./events.js";
import { noteFailure, noteSuccess } from "./failures.js";
import { noteProgress, predatesHandover } from "./lifecycle.js";
import { settle } from "./orders.js";
import { isSigned } from "./signature.js";

const lockedOrders = new Set();
const handledEvents = new Set();

/** Returns the status to answer with. */
export function receive(headers, body) {
  if (!isSigned(headers, body)) return 401;
  const event = readEvent(body);
  if (!event) return 200;
  if (bug("resumes-from-newest-event") && predatesHandover(event)) return 200;
  if (bug("duplicate-count-is-not-awaited") && handledEvents.has(event.id)) {
    // It is only a statistic, so the answer doesn't wait for it.
    void countCopy(event);
    return 200;
  }
  return lockedOrders.has(event.orderId) ? 409 : handleUnderLock(event);
}

function handleUnderLock(event) {
  lockedOrders.add(event.orderId);
  try {
    transact(() => settle(event));
  } catch {
    if (event.outcome === "paid" || !bug("lapse-keeps-lock-on-error")) lockedOrders.delete(event.orderId);
    return noteFailure(event);
  }
  lockedOrders.delete(event.orderId);
  handledEvents.add(event.id);
  noteSuccess(event);
  noteProgress(event);
  return 200;
}

async function countCopy(event) {
  transact(() => change("UPDATE events SET copies = copies + 1 WHERE id = ?", event.id));
}
