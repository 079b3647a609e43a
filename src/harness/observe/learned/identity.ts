// The values by which an application may know an order.

import { primaryEvent } from "../../../gateways/event.ts";
import type { SimulatorInternals } from "../../../internals.ts";
import type { Probed } from "../../../shared/config/app.ts";
import { entriesBelow, isTree } from "../../../shared/paths.ts";
import type { StoredPayment } from "../../../shared/payment.ts";
import type { Buyers } from "../../app/steps/visitor.ts";
import type { Row } from "../../database/rows.ts";
import { isDistinctive, isTime } from "./cells.ts";

export const ORDER_ID = "order_id";
export const PAYMENT_ID = "payment_id";

export interface Identity {
  /** Each under a name that is the same for every order. */
  ids: Row;
  price: number;
  /** All that its paid event says. */
  told: ReadonlySet<string>;
}

/** Where a gateway hands the application's own values back. */
const APPLICATIONS_OWN = /metadata|custom_field|reference|_ref\b/;

/** An application may send `INV-000017-1767000000` for its order 17. */
function partsOf(id: string): Row {
  const parts = [/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi, /[a-z\d]+/gi, /[1-9]\d*/g].flatMap((pattern, way) =>
    (id.match(pattern) ?? []).map((part, index) => [`${way}.${index}.${ORDER_ID}`, part]),
  );
  const withoutEnds = {
    [`head.${ORDER_ID}`]: /^(.+)[-_]/.exec(id)?.[1],
    [`tail.${ORDER_ID}`]: /[-_](.+)$/.exec(id)?.[1],
  };
  return { ...withoutEnds, ...Object.fromEntries(parts) };
}

/** Without its payment, as for a captured event, only the two ids are known. */
export function identityOf(
  { external_id, payment_id }: Omit<Probed, "endpoint">,
  payment: StoredPayment | undefined,
  { buyers, internals }: { buyers: Buyers; internals: SimulatorInternals },
): Identity {
  const { name = external_id, visitor } = buyers.get(external_id || payment_id) ?? {};
  const event = payment && primaryEvent(internals.holding.preview(internals.gateway(), payment_id, "succeeded"));
  const leaves = entriesBelow({ event: event?.payload, saved: visitor?.saved }).flatMap(([path, value]) =>
    isTree(value) || value === null || value === undefined ? [] : [[path.join("."), String(value)] as const],
  );
  const naming = leaves.filter(
    ([path, value]) =>
      !isTime(value) && (isDistinctive(value) || path.startsWith("saved.") || APPLICATIONS_OWN.test(path)),
  );
  return {
    ids: {
      [ORDER_ID]: name || undefined,
      [`gateway.${ORDER_ID}`]: external_id || undefined,
      [PAYMENT_ID]: payment_id,
      email: visitor?.email,
      username: visitor?.username,
      ...partsOf(external_id),
      ...Object.fromEntries(naming),
    },
    price: payment?.amount ?? 0,
    told: new Set(leaves.map(([, value]) => value)),
  };
}
