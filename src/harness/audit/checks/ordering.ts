// What can go wrong while an order is being made.

import type { Gateway } from "../../../gateways/gateway.ts";
import { codeOf } from "../../../shared/errors.ts";
import { counted } from "../../../shared/text.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { BrowserRequest } from "../../app/steps/browser.ts";
import type { HeldEvent } from "../../run/orders.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import { underStrain } from "../check-run.ts";
import { earlierBy } from "./fairness.ts";
import { outageMs } from "./outages.ts";
import { holdsPrice, type NumberField, numberFieldsOf } from "./price-fields.ts";

const MOST_FIELDS = 8;
/** A server with one worker can't answer until its own call has returned. */
const EARLY_ANSWER_MS = 2 * SECOND_MS;
/** A shop may add a few rupiah of its own to tell transfers apart. */
const CHEAPER = 0.97;

export function ordering(gateway: Gateway): Check[] {
  const common: Partial<Check> = {
    notApplicable: !gateway.api && `${gateway.title} has no payment API here.`,
    isWanted: ({ app }) => app.new_order !== undefined,
    needs: ["new_order", "probe"],
    isOptional: true,
    passesOnEffects: true,
    phase: "alone",
  };
  return [
    {
      ...common,
      id: "early-webhook",
      sends: "the paid event before the call that made the payment has returned, and again if it was refused",
      sound: "fulfils in the end",
      consequence: "The webhook finds no order and is acknowledged, or the slower call writes unpaid over paid.",
      fix: "Store the order before you call the gateway, and find it by your own id. After the call, never write over a paid order.",
      weight: "A card is charged within that call, so its event can come first.",
      async run(check) {
        const { session, context } = check;
        const usual = session.counting && context.internals.payment(session.counting.genuine.payment_id);
        if (!usual?.details.isChargeHeld)
          return void Object.assign(check, { whyNot: "Its call to the gateway never takes the money." });
        let early: { event: HeldEvent; exchange: Exchange } | undefined;
        const order = await context.orders.openSpecial(session.handler, {
          async onCharge(id) {
            const event = await context.orders.settleHeld(id, session.handler);
            const sending = { ...earlierBy(gateway, 1), ...underStrain, withinMs: EARLY_ANSWER_MS };
            early = {
              event,
              exchange: await check.send(
                "a paid event before the create call had returned",
                "anything",
                event,
                sending,
              ),
            };
            if (early.exchange.answer.acknowledged && context.effects?.workMs)
              await context.waiting.sleep(outageMs(session));
          },
        });
        if (early)
          check.expectOrder(
            order,
            ["paid"],
            await check.retry("the retry of an early event", early.event, early.exchange),
          );
        else check.skipped = "This time its call didn't take the money.";
      },
    },
    {
      ...common,
      id: "price-tamper",
      sends: "`new_order`'s requests with each field that holds the price halved, and then the payment",
      sound: "doesn't sell at the buyer's price",
      consequence: "A buyer edits the request, and pays what they like.",
      fix: "Take the price from your own database, by the product's id.",
      weight: "Any buyer can do it, but a shop that takes gifts or top-ups means them to.",
      warnsOnly: true,
      movesTotals: true,
      async run(check) {
        const { session, context } = check;
        const [seen, requests] = [new Map<string, NumberField>(), [] as BrowserRequest[]];
        const honest = await context.orders.openSpecial(session.handler, {
          edit(request) {
            requests.push(request);
            return request;
          },
        });
        if (requests.length === 0)
          return void Object.assign(check, {
            whyNot: "Its orders are made by a command, whose requests can't be seen.",
          });
        for (const field of requests.flatMap(numberFieldsOf))
          if (holdsPrice(field, honest.amount)) seen.set(field.name, field);
        const usual = Math.min(honest.amount, session.counting?.genuine.amount ?? Infinity);
        for (const { name, value } of [...seen.values()].slice(0, MOST_FIELDS)) {
          const halved = Number.isInteger(value) ? Math.ceil(value / 2) : Number((value / 2).toFixed(2));
          const edit = (request: BrowserRequest) =>
            numberFieldsOf(request)
              .find((field) => field.name === name)
              ?.withValue(halved) ?? request;
          // To refuse the request is sound too.
          const order = await context.orders.openSpecial(session.handler, { edit }).catch((error) => {
            if (!["command_failed", "command_output"].includes(codeOf(error) ?? "")) throw error;
          });
          if (!order || order.amount >= usual * CHEAPER) continue;
          const label = `an order with ${name} lowered from ${value} to ${halved}, and its payment of ${order.amount} in place of ${usual}`;
          const exchange = await check.send(label, "anything", await order.settle());
          check.expectOrder(order, ["underpaid"], exchange);
        }
        check.note =
          seen.size > 0
            ? `${counted(seen.size, "field")} of its requests held the price.`
            : "No field of its requests holds the price.";
      },
    },
  ];
}
