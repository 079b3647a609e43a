import { randomBytes } from "node:crypto";
import * as z from "zod";
import type { Client } from "../../control/client/client.ts";
import { cannotRun } from "../../shared/errors.ts";
import { parseAmount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { check, refusalOf } from "../../shared/input/validate.ts";
import { excerpt } from "../../shared/text.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { runCommand } from "./shell.ts";

/** An unpaid order in the user's application. */
export interface Order {
  external_id?: string;
  amount: number;
  currency?: string;
  payment_id?: string;
  /** Set when the application has made the payment on the simulator, where it is pending. */
  pendingIn?: Mode;
}

/** A shell command, or from the library a function. It makes one fresh unpaid order. */
export type NewOrder = string | ((simulatorUrl: string) => unknown);

const printedOrder = z.object({
  external_id: z.union([field.label.min(1), z.int().transform(String)]),
  // A DECIMAL column prints as "150000.00".
  amount: field.orText((text) => parseAmount(text.replace(/^(\d{4,})\.00$/, "$1")), field.amount),
  currency: field.currency.optional(),
  payment_id: field.paymentId.nullish().transform((id) => id ?? undefined),
});

/** A real handler remembers the last run's ids. */
export const freshExternalId = () => `hookladder-${randomBytes(8).toString("hex")}`;

function readOrder(given: unknown): Order {
  let value = given;
  try {
    if (typeof given === "string") value = JSON.parse(given);
  } catch {
    // Refused below, along with every other wrong shape.
  }
  const result = check(printedOrder, value);
  if ("value" in result) return result.value;
  const cause = value instanceof Object ? refusalOf(result.problems).message : `it was "${excerpt(String(given))}"`;
  const wanted =
    'create a transaction on the simulator (HOOKLADDER_URL), or end with a line like {"external_id": "order-1", "amount": 150000}';
  throw cannotRun("command_output", `--new-order has to ${wanted}; ${cause}`);
}

async function makeOrder(newOrder: NewOrder, client: Client, env: Record<string, string>): Promise<Order> {
  const [newestBefore] = (await client.payments.list({ limit: 1 })).data;
  const printed =
    typeof newOrder === "string" ? await runCommand("--new-order", newOrder, env) : await newOrder(client.url);
  const [made, beforeIt] = (await client.payments.list({ limit: 2 })).data;
  if (!made || made.id === newestBefore?.id) return readOrder(printed);
  if (beforeIt?.id !== newestBefore?.id || made.status !== "pending") {
    throw cannotRun(
      "command_output",
      "--new-order has to create one transaction and leave it unpaid; it created several, or paid one.",
    );
  }
  return { payment_id: made.id, external_id: made.external_id ?? undefined, amount: made.amount, pendingIn: made.mode };
}

/** Makes orders in the user's application, one at a time. */
export function createOrderMaker(newOrder: NewOrder) {
  const seen = new Set<string>();
  return async (client: Client, env: Record<string, string>): Promise<Order> => {
    const order = await makeOrder(newOrder, client, env);
    const id = order.external_id ?? order.payment_id ?? "";
    if (seen.has(id))
      throw cannotRun(
        "command_output",
        `--new-order gave the order "${excerpt(id)}" twice. It has to make a fresh one each time.`,
      );
    seen.add(id);
    return order;
  };
}

export type OrderMaker = ReturnType<typeof createOrderMaker>;
