// Does all of its work before it answers.
import { bug } from "./bugs.js";
import { meaningOf } from "./events.js";
import { isSigned } from "./signature.js";
import { isFirstSight, lapse, orderOf, ship, total, transaction } from "./store.js";

const seenSinceStart = new Set();
let currentOrder;

async function fulfil({ id, data: { external_id: order } }, headers) {
  const shipIf = (isNew) => transaction(() => isNew() && ship(order, { isGuarded: false }));
  if (bug("guards-by-header")) return shipIf(() => isFirstSight(headers["kasera-event-id"]));
  if (bug("guards-in-memory")) return shipIf(() => !seenSinceStart.has(order) && seenSinceStart.add(order));
  if (bug("looks-then-ships")) return (await transaction(() => orderOf(order).effects)) || shipIf(() => true);
  if (bug("seen-before-work") && !(await transaction(() => isFirstSight(id)))) return;
  currentOrder = order;
  const till = bug("total-is-read-then-written") ? await transaction(total) : undefined;
  await transaction(() => ship(bug("order-in-shared-variable") ? currentOrder : order, { till }));
}

async function act(event, headers) {
  const order = event.type === "test.ping" && bug("ping-throws") ? event.data.order.id : event.data?.external_id;
  if (bug("refuses-new-fields") && Object.keys(event).length > 5) return 422;
  if (bug("refuses-invoices") && event.type.startsWith("invoice.")) return 400;
  if (bug("foreign-order-is-404") && order && !orderOf(order)) return 404;
  const meaning = meaningOf(event);
  if (bug("duplicate-is-409") && meaning && !isFirstSight(event.id)) return 409;
  if (meaning === "lapsed") await transaction(() => lapse(order, event.type));
  if (meaning === "paid") await fulfil(event, headers);
  return 200;
}

export async function onEvent(event, { headers, body }) {
  if (bug("forgery-uses-up-the-id") && event && !isFirstSight(event.id)) return 200;
  if (!isSigned(headers, body) && !(bug("expiry-needs-no-signature") && event?.type === "payment.expired")) {
    if (bug("refusal-does-not-return") && event) act(event, headers).catch(() => {});
    return 401;
  }
  if (!event) return 400;
  return bug("swallows-errors") ? act(event, headers).catch(() => 200) : act(event, headers);
}
