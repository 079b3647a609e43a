import type { Client } from "../../control/client/client.ts";
import type { NewPayment } from "../../control/requests.ts";
import type { GatewayFacts, Payment, PaymentReceipt } from "../../control/responses.ts";
import { badInput, codeOf, notFound } from "../../shared/errors.ts";
import { parseAmount, parseCount, refuseRupiah } from "../../shared/input/amount.ts";
import { parsePayloadValue } from "../../shared/input/scalars.ts";
import { withinLimits } from "../../shared/json.ts";
import { counted } from "../../shared/text.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import { QUOTE_HINT, readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags } from "../flags/remote.ts";
import { answerLines } from "../output/answers.ts";
import { print } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";

interface PayFlags extends RemoteFlags {
  amount?: string;
  currency?: string;
  externalId?: string;
  merchantRef?: string;
  outcome?: Outcome;
  method?: string;
  count?: string;
  set?: string[];
  latest?: boolean;
  wait: boolean;
}

function parseAssignment(assignment: string, { payload_paths }: GatewayFacts): [string, unknown] {
  const [, path, isJson, text = ""] = /^([^=:]+)(:?)=(.*)$/s.exec(assignment) ?? [];
  if (!path) throw badInput(`--set: "${assignment}" must be PATH=VALUE, such as data.amount=1000`);
  return [
    path,
    readFlag(`--set ${path}`, text, () =>
      isJson ? withinLimits(JSON.parse(text), "It") : parsePayloadValue(path, text, payload_paths[path]),
    ),
  ];
}

async function payMany(client: Client, payment: NewPayment, count: number, flags: PayFlags): Promise<void> {
  const describe = async () => {
    const { counts } = await client.deliveries.summary();
    return `${counted(counts.delivered, "delivery", "deliveries")} made, ${counts.pending.toLocaleString("en")} waiting`;
  };
  const receipt = await withProgress(client.payBatch({ ...payment, count }), describe);
  if (!flags.wait) return print(flags, receipt, () => `Made ${counted(count, "payment")}.`);
  await withProgress(client.clock.advance("0s"), describe);
  const { summaryTable } = await import("../output/summary-table.ts");
  const summary = await client.deliveries.summary({ mode: payment.mode ?? "test" });
  print(flags, receipt, () => [`Made ${counted(count, "payment")}. The log now holds:`, summaryTable(summary)]);
}

async function showAnswers(client: Client, receipt: PaymentReceipt, flags: PayFlags): Promise<void> {
  const event = client.events.get(receipt.event_id, { wait: flags.wait });
  const all = (await withProgress(event, async () => "Waiting for the handlers to answer")).deliveries;
  // An event id that was set by hand may be an earlier payment's too.
  const deliveries = all.filter(({ payment_id }) => payment_id === receipt.payment_id);
  const heading = `${deliveries[0]?.event_type} ${receipt.event_id} for ${receipt.payment_id}`;
  print(flags, { ...receipt, deliveries }, () => [heading, ...answerLines(deliveries)]);
}

async function latestPending(client: Client, mode: Mode = "test"): Promise<string> {
  const [latest] = (await client.payments.list({ mode, status: "pending", limit: 1 })).data;
  if (latest) return latest.id;
  const [elsewhere] = (await client.payments.list({ status: "pending", limit: 1 })).data;
  const hint = elsewhere
    ? `Add --mode ${elsewhere.mode} for the one there.`
    : "Have your application create one first.";
  throw notFound(`No payment is pending in ${mode} mode. ${hint}`);
}

/** By its own id, or by that of the order which it is pending for. */
function paymentNamed(client: Client, id: string): Promise<Payment> {
  return client.payments.get(id).catch(async (error) => {
    if (codeOf(error) !== "not_found") throw error;
    const { data } = await client.payments.list({ external_id: id, status: "pending", limit: 2 });
    if (data[0] && !data[1]) return data[0];
    throw notFound(`No payment ${id}. To make one with that id, add --amount.`);
  });
}

async function settle(
  client: Client,
  given: string,
  { outcome, method, set }: NewPayment,
  flags: PayFlags,
): Promise<void> {
  const { id, status, mode } = await paymentNamed(client, given);
  if (flags.mode && flags.mode.toLowerCase() !== mode)
    throw badInput(`${id} is a ${mode} payment, but --mode says ${flags.mode}.`);
  const receipt = await client.payments.settle(id, { outcome, method, set });
  if (status === (outcome?.toLowerCase() ?? "succeeded"))
    console.error(`It had already ${status}, so no new event was made.`);
  await showAnswers(client, receipt, flags);
}

export async function pay(paymentId: string | undefined, flags: PayFlags): Promise<void> {
  if (paymentId && /^\d+$/.test(paymentId)) throw badInput(`"${paymentId}" is not a payment's id. ${QUOTE_HINT}`);
  const client = clientOf(flags);
  const count = readFlag("--count", flags.count, parseCount);
  const facts = flags.set && (await client.gateway());
  const payment: NewPayment = {
    mode: flags.mode,
    payment_id: paymentId,
    amount: readFlag("--amount", flags.amount, parseAmount),
    currency: flags.currency,
    external_id: flags.externalId,
    merchant_ref: flags.merchantRef,
    method: flags.method,
    outcome: flags.outcome,
    set: facts && Object.fromEntries(flags.set?.map((each) => parseAssignment(each, facts)) ?? []),
  };
  if (/^\D/.test(flags.amount ?? "")) refuseRupiah(flags.amount, (await client.gateway()).amount_decimals);
  const describesNewPayment =
    (count ?? payment.amount ?? payment.currency ?? payment.external_id ?? payment.merchant_ref) !== undefined;
  if (flags.latest && (paymentId !== undefined || describesNewPayment)) {
    throw badInput(
      "--latest settles a payment that exists, so it takes no id, --amount, --currency, --external-id, --merchant-ref or --count.",
    );
  }
  const existing = flags.latest ? await latestPending(client, flags.mode) : paymentId;
  if (existing !== undefined && !describesNewPayment) return settle(client, existing, payment, flags);
  if (count !== undefined) return payMany(client, payment, count, flags);
  await showAnswers(client, await client.pay(payment), flags);
}
