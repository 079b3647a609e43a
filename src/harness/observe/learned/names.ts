// What the names of tables and columns suggest. These are our guesses. They decide only what the evidence leaves open.

const wordsIn = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);

/** The same for a word's singular and its plural. */
const stemOf = (word = "") => word.replace(/(?:ies|(?<=[sxh])es|(?<![su])s)$/, "").replace(/[ey]$/, "");

function vocabulary(words: string) {
  const stems = new Set(words.split(/\s+/).map(stemOf));
  return {
    isIn: (name: string) => wordsIn(name).some((word) => stems.has(stemOf(word))),
    /** In `order_events` it is the last word that says what a row is. */
    ends: (name: string) => stems.has(stemOf(wordsIn(name).at(-1))),
  };
}

const GOODS = vocabulary(`stock inventory hand quantity qty point credit coin balance wallet ledger parcel shipment
  shipped fulfilment fulfillment fulfilled delivered granted credited activated ticket seat licence license voucher
  enrolment enrollment entitlement grant reward commission revenue sold sale payout coupon cashback bonus
  stok saldo poin kupon komisi tiket`);
const ORDERS = vocabulary("order purchase booking reservation subscription membership donation pesanan");
const PAYMENTS = vocabulary("payment transaction charge receipt invoice pembayaran transaksi");
const GATEWAYS = vocabulary("gateway provider stripe midtrans xendit kasera va virtual checkout");
const QUEUES = vocabulary("job queue task");
const ANY_LOG = vocabulary("log audit webhook inbox outbox telescope cache idempotency");
const LOGS = vocabulary(`history event job queue task session request callback notification activity attempt trace trail
  metric lock message visit hit heartbeat ipn version`);
const TALLIES = vocabulary("version attempt try retry request visit hit view event webhook callback notification seen");
const SOLD_TOO = vocabulary("session request visit");
const ENDINGS = vocabulary("deleted revoked cancelled canceled voided inactive");
const REVERSALS = vocabulary("refund refunded reversal reversed chargeback dispute");
const STATES = vocabulary("status state stage");
const KINDS = vocabulary("kind type action event job task topic template subject reason message queue");
const IDS = vocabulary("id uuid no number ref reference code key");
const MAILS = vocabulary("mail email mailed emailed sent notified notification");
const DONE = vocabulary("processed done handled completed finished sent published delivered dispatched");

/** Goods, money or an order. */
export const isValuable = (name: string) => GOODS.isIn(name) || ORDERS.ends(name);
export const isOrders = ORDERS.ends;
/** A row for each payment, which an application may keep of one that buys nothing too. */
export const isPayments = PAYMENTS.ends;
export const isAboutPaying = (table: string) => PAYMENTS.isIn(table) || GATEWAYS.isIn(table);
export const isLog = (table: string) => ANY_LOG.isIn(table) || LOGS.ends(table);
export const isQueue = QUEUES.ends;
/** A log by its name, and also what a tutor or a courier sells. */
export const mayBeSold = (table: string) => SOLD_TOO.ends(table) && !ANY_LOG.isIn(table);
/** A column that counts requests, unless those are what is sold. */
export const isTally = TALLIES.isIn;
export const isVersion = vocabulary("version").isIn;
/** A column that is set on a row which no longer counts, or a status that says so. */
export const isEnding = ENDINGS.isIn;
export const speaksOfReversal = REVERSALS.isIn;
export const isActiveFlag = vocabulary("active enabled").ends;
export const isStatus = STATES.isIn;
/** A column that says what sort of row it is. */
export const isKind = (column: string) => KINDS.ends(column.replace(/_?name$/i, "") || "kind") || isStatus(column);
export const isId = IDS.ends;
export const isAboutMail = MAILS.isIn;
/** A column that is set when a job has been done. */
export const isDoneMark = DONE.isIn;

/** What a table has one of in each row, or what a column is the id of: `order` for `shop_orders` and for `orderId`. */
export const thingOf = (name: string) => stemOf(wordsIn(name).findLast((word) => !IDS.ends(word)));
