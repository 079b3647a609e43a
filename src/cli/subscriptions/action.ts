import type { Client } from "../../control/client/client.ts";
import type { Subscription } from "../../control/responses.ts";
import { outlookOf, planWords } from "../../control/words.ts";
import { badInput, notFound } from "../../shared/errors.ts";
import { parseCount } from "../../shared/input/amount.ts";
import type { Proration, SubscriptionStatus } from "../../shared/subscription.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags } from "../flags/remote.ts";
import { print } from "../output/print.ts";
import { pageTable, table } from "../output/table.ts";

interface Flags extends RemoteFlags {
  price?: string;
  quantity?: string;
  trialDays?: string;
  customerId?: string;
  email?: string;
  externalId?: string;
  metadata?: string[];
  card?: string;
  status?: SubscriptionStatus;
  limit?: string;
  startingAfter?: string;
  times?: string;
  proration?: Proration;
  atPeriodEnd?: boolean;
}

const summaryOf = (each: Subscription) => [
  `${each.id}  ${each.status}, ${outlookOf(each)}`,
  `  ${excerpt(planWords(each))}`,
];

function pairOf(text: string): [string, string] {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw badInput(`--metadata: write "${excerpt(text)}" as key=value`);
  return [key, value];
}

async function named(given: string | undefined, flags: Flags): Promise<string> {
  const id = given ?? (await clientOf(flags).subscriptions.list({ mode: flags.mode, limit: 1 })).data[0]?.id;
  if (id === undefined) throw notFound("There is no subscription. Make one with: hookladder subscriptions create");
  return id;
}

/** Waits for the answers to its events, and says if any is still owed. */
async function report(
  flags: Flags,
  changing: (subscriptions: Client["subscriptions"]) => Promise<Subscription>,
): Promise<void> {
  const client = clientOf(flags);
  const subscription = await changing(client.subscriptions);
  await client.clock.advance("0s");
  const { counts } = await client.deliveries.summary({ mode: subscription.mode });
  const owed = `  Being retried: ${counted(counts.retrying, "delivery", "deliveries")}. See: hookladder deliveries list --status retrying`;
  print(flags, subscription, () => [...summaryOf(subscription), ...(counts.retrying > 0 ? [owed] : [])]);
}

const onOne =
  (change: (subscriptions: Client["subscriptions"], id: string, flags: Flags) => Promise<Subscription>) =>
  (given: string | undefined, flags: Flags) =>
    report(flags, async (subscriptions) => change(subscriptions, await named(given, flags), flags));

export const create = (price: string | undefined, flags: Flags) =>
  report(flags, (subscriptions) =>
    subscriptions.create({
      price,
      mode: flags.mode,
      quantity: readFlag("--quantity", flags.quantity, parseCount),
      trial_days: readFlag("--trial-days", flags.trialDays, parseCount),
      customer_id: flags.customerId,
      email: flags.email,
      external_id: flags.externalId,
      metadata: flags.metadata && Object.fromEntries(flags.metadata.map(pairOf)),
      card: flags.card,
    }),
  );

export const renew = onOne((subscriptions, id) => subscriptions.renew(id));
export const pay = onOne((subscriptions, id) => subscriptions.pay(id));
export const resume = onOne((subscriptions, id) => subscriptions.resume(id));
export const cancel = onOne((subscriptions, id, { atPeriodEnd }) =>
  subscriptions.cancel(id, { at: atPeriodEnd ? "period_end" : "now" }),
);
export const change = onOne((subscriptions, id, { price, quantity, proration }) =>
  subscriptions.change(id, { price, proration, quantity: readFlag("--quantity", quantity, parseCount) }),
);
const failNext = onOne((subscriptions, id, { times }) =>
  subscriptions.failNext(id, { times: readFlag("--times", times, parseCount) }),
);

export { failNext as "fail-next" };

export async function list(flags: Flags): Promise<void> {
  const { mode, status, customerId: customer_id, startingAfter: starting_after } = flags;
  const limit = readFlag("--limit", flags.limit, parseCount);
  const page = await clientOf(flags).subscriptions.list({ mode, status, customer_id, starting_after, limit });
  print(flags, page, () =>
    pageTable(page, "No subscriptions.", ["ID", "STATUS", "CUSTOMER", "PLAN", "NEXT"], (each) => [
      each.id,
      each.status,
      excerpt(each.email ?? each.customer_id),
      excerpt(planWords(each)),
      outlookOf(each),
    ]),
  );
}

export async function show(given: string | undefined, flags: Flags): Promise<void> {
  const detail = await clientOf(flags).subscriptions.get(await named(given, flags));
  const rows = detail.invoices.map(({ id, period_start, period_end, amount_text, status, attempts, reason }) => [
    id,
    `${period_start.slice(0, 10)} to ${period_end.slice(0, 10)}`,
    amount_text,
    status,
    attempts,
    reason,
  ]);
  print(flags, detail, () => [
    ...summaryOf(detail),
    "",
    table(["INVOICE", "PERIOD", "AMOUNT", "STATUS", "TRIES", "REASON"], rows),
  ]);
}
