import type { Tree } from "../../../../shared/paths.ts";
import type { Reader } from "../reader.ts";
import type { AnyRecord, Kind, RecordOf } from "../records.ts";
import { couponView, discountView, priceView, productView, promotionCodeView } from "./catalog.ts";
import { customerView, endpointView, paymentMethodView, setupIntentView, testClockView } from "./customers.ts";
import { invoiceItemView, invoiceView } from "./invoices.ts";
import { otherShapeThan, withBorrowed } from "./moved.ts";
import { inVersion } from "./older.ts";
import { portalConfigurationView, portalSessionView } from "./portal.ts";
import { scheduleView, subscriptionView } from "./subscriptions.ts";

type View<K extends Kind> = (books: Reader, record: RecordOf<K>) => Tree;

const VIEWS: { [K in Kind]: View<K> } = {
  product: productView,
  price: priceView,
  coupon: couponView,
  promotion_code: promotionCodeView,
  discount: discountView,
  customer: customerView,
  payment_method: paymentMethodView,
  setup_intent: setupIntentView,
  subscription: subscriptionView,
  subscription_schedule: scheduleView,
  invoiceitem: invoiceItemView,
  invoice: invoiceView,
  "billing_portal.configuration": portalConfigurationView,
  "billing_portal.session": portalSessionView,
  "test_helpers.test_clock": testClockView,
  webhook_endpoint: endpointView,
};

export function viewOf(books: Reader, record: AnyRecord, version: string): Tree {
  const shaped = (as: string) => inVersion(books, record, (VIEWS[record.kind] as View<Kind>)(books, record), as);
  const borrows = record.clock && books.state.ownClock(record.clock)?.borrows;
  return borrows
    ? withBorrowed(shaped(version), shaped(otherShapeThan(version)), record.kind, borrows)
    : shaped(version);
}
