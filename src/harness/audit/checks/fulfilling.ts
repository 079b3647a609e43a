// Signed events whose danger lies in what the handler does with them.

import { edited } from "../../../gateways/event.ts";
import { type Gateway, unpaidOutcomesOf, unpaidRules } from "../../../gateways/gateway.ts";
import { atEach, type Tree } from "../../../shared/paths.ts";
import type { Check } from "../check.ts";
import { judgeTotalsSoFar } from "../counting.ts";
import { dataPathOf, retriesOf, tells, withoutAmount } from "./fairness.ts";

export function fulfilling(gateway: Gateway): Check[] {
  const { title, shape, format } = gateway;
  const { outcomeTypes } = gateway.model;
  const unpaid = unpaidOutcomesOf(gateway).map((outcome) => ({
    outcome,
    type: outcomeTypes[outcome] ?? "",
    ...unpaidRules(gateway, outcome),
  }));
  const onlyPaid = unpaid.length === 0 && `${title} sends an event only when a payment is paid.`;
  const isNotRuledOut = `Nothing that we know of ${title} rules such a payment out.`;
  return [
    {
      id: "wrong-amount",
      sends: "paid events for half of the order's amount, and for one less than it",
      sound: "has no effect, and doesn't throw",
      consequence: `A small payment that carries a big order's id buys that order, or is ${retriesOf(gateway)} for nothing.`,
      fix: `Compare ${shape.amountPaths[0]} with the order's own amount before you fulfil. When they differ, note it and answer 2xx.`,
      weight: isNotRuledOut,
      notApplicable: withoutAmount(gateway),
      needs: ["new_order", "probe"],
      passesOnEffects: true,
      async run(check) {
        for (const short of [(due: number) => Math.floor(due / 2), (due: number) => due - 1]) {
          const order = await check.session.order();
          const amount = short(order.amount);
          if (amount === 0) {
            check.skipped = "The order's amount is 1, so nothing less can be paid.";
            return;
          }
          const exchange = await check.send(
            `${amount} paid for an order of ${order.amount}`,
            "anything",
            await order.settle("succeeded", { amount }),
          );
          const { status, fatalError } = exchange.answer;
          if (fatalError || (status ?? 500) >= 500)
            check.violations.push({
              verdict: "fail",
              harm: "refused",
              exchange,
              what: `it threw (${fatalError ?? status ?? "no answer"})`,
              explainedBy: exchange.explainedBy,
            });
          check.expectOrder(order, ["underpaid"], exchange);
        }
      },
    },
    {
      id: "wrong-currency",
      sends: "a paid event for the right number in another currency",
      sound: "has no effect",
      consequence: "The same number in a cheaper currency buys the order.",
      fix: "Compare the event's currency with the order's, as well as the amount.",
      weight: gateway.testing.hasOneCurrency
        ? `${title} has one currency today, so this matters once your orders have two.`
        : isNotRuledOut,
      notApplicable: !tells(gateway, { currency: "XXX" }) && `The paid event of ${title} has no currency.`,
      needs: ["new_order", "probe"],
      isOptional: true,
      passesOnEffects: true,
      async run(check) {
        const order = await check.session.order();
        const currency = order.currency === "VND" ? "KRW" : "VND";
        const event = await order.settle("succeeded", { currency });
        const exchange = await check.send(
          `${order.amount} ${currency} for an order of ${order.amount} ${order.currency}`,
          "no_error",
          event,
        );
        // Where neither side knows a second currency, none can be paid in today.
        check.expectOrder(order, ["underpaid"], exchange, {
          severity: gateway.testing.hasOneCurrency && !order.namesCurrency ? "warn" : "fail",
        });
      },
    },
    {
      id: "wrong-mode",
      sends: "a paid event of the other mode, under the same secret",
      sound: "has no effect",
      consequence: "If the two modes ever share a secret or an endpoint, a test payment buys real goods.",
      weight: "Each mode has its own secret, so it takes a mistake in your settings.",
      fix: "Compare the event's mode with the application's own before you fulfil.",
      notApplicable: !tells(gateway, { mode: "live" }) && `The events of ${title} don't say their mode.`,
      needs: ["probe"],
      isOptional: true,
      passesOnEffects: true,
      async run(check) {
        const order = await check.session.order();
        const mode = order.mode === "live" ? "test" : "live";
        const exchange = await check.send(
          `a ${mode} event for a ${order.mode} order`,
          "anything",
          order.invent("succeeded", { mode }),
        );
        check.expectOrder(order, ["pending"], exchange, { severity: "warn" });
      },
    },
    {
      id: "not-paid",
      sends: [
        ...unpaid.map(({ type }) => `\`${type}\``),
        ...(shape.statusPath ? ["a paid event whose status isn't paid"] : []),
      ].join(", "),
      sound: "answers 2xx, with no effect",
      consequence: `An order that nobody paid for is shipped, or the event is ${retriesOf(gateway)} for nothing.`,
      fix: `Fulfil only on ${outcomeTypes.succeeded}${shape.statusPath ? `, when ${shape.statusPath} agrees` : ""}, and answer 2xx to the others.`,
      notApplicable: onlyPaid,
      passesOnEffects: true,
      async run(check) {
        for (const { outcome, type } of unpaid) {
          const order = await check.session.order();
          check.expectOrder(order, [outcome], await check.send(type, "accepted", await order.settle(outcome)));
        }
        if (!shape.statusPath) return;
        const order = await check.session.order();
        const event = edited(order.invent("succeeded"), { [shape.statusPath]: "pending" });
        check.expectOrder(
          order,
          ["pending"],
          await check.send("a paid event whose status is pending", "anything", event),
          {
            severity: "remark",
          },
        );
      },
    },
    {
      id: "event-order",
      sends: "a payment after an expiry or a failure, and each of those after a payment has taken effect",
      sound: "fulfils once, and stays paid",
      consequence: "A buyer who pays at the last moment gets nothing, or a paid order is cancelled.",
      fix: "Let paid win in either order: fulfil an expired or failed order that is paid, and never change a paid one. If the expiry has released its stock, take that again, or refund the buyer when it is gone.",
      weight: `${title}'s events come in any order. It only warns where a shop may as well refund, or where that order of events isn't documented.`,
      notApplicable: onlyPaid,
      passesOnEffects: true,
      async run(check) {
        const { session } = check;
        const watcher = session.counting?.watcher;
        const byNotPaid = { explainedBy: "not-paid" };
        const { pace } = check.context;
        const pairs = await pace.each(
          unpaid.filter(({ checkedBy }) => !checkedBy),
          async (ending) => {
            const [late, overtaken] = [ending.thenPaid && (await session.order()), await session.order()];
            if (late) await check.send(ending.type, "accepted", await late.settle(ending.outcome), byNotPaid);
            await check.send("a real paid event", "accepted", await overtaken.settle());
            return { ...ending, late, overtaken };
          },
        );
        // These went last, so once they have taken effect a worker has applied all that was sent.
        await watcher?.unfulfilledAfter(pairs.map(({ overtaken }) => overtaken));
        await pace.each(pairs, async ({ outcome, type, afterPaid, overtaken }) => {
          if (!afterPaid) return;
          const readings = (await watcher?.readFulfilled(overtaken, 0)) ?? [];
          const exchange = await check.send(
            `${type} after the payment`,
            "accepted",
            overtaken.invent(outcome),
            byNotPaid,
          );
          check.expectOrder(overtaken, ["paid"], exchange, { ...byNotPaid, severity: afterPaid, readings });
        });
        if (pairs.some(({ thenPaid }) => thenPaid === "warn")) await judgeTotalsSoFar(check);
        await pace.each(pairs, async ({ outcome, type, thenPaid, late }) => {
          if (!late || !thenPaid) return;
          const endedState = (await watcher?.probe.read(late))?.state;
          const exchange = await check.send(`a payment after ${type}`, "accepted", await late.settle());
          check.expectOrder(late, [outcome, "paid"], exchange, { ...byNotPaid, endedState, severity: thenPaid });
        });
        if (watcher && !watcher.knowsPaidState) check.unmet.push("state");
      },
    },
    {
      id: "broken-payload",
      sends: "signed bodies with cut-off JSON, missing fields and wrong types",
      sound: "answers no 5xx, and has no effect",
      consequence: `A damaged event throws and is ${retriesOf(gateway)}, or is taken for a payment.`,
      weight: `Only ${title} could sign these, and it isn't known to send them.`,
      fix: "Catch the parse error, validate the fields that you use, and answer 400 when they aren't right.",
      notApplicable: format.name !== "json" && withoutAmount(gateway),
      phase: "junk",
      async run(check) {
        // The payment stays pending, so a handler that asks the provider has no reason to fulfil it either.
        const order = await check.session.order();
        const [data, hasAmount] = [dataPathOf(gateway), !withoutAmount(gateway)];
        const damages: Record<string, Tree | undefined> = {
          ...(format.name === "json" && { "cut-off JSON": undefined }),
          ...(data && {
            [`a paid event without ${data}`]: { [data]: undefined },
            [`a paid event whose ${data} is text`]: { [data]: "paid" },
          }),
          ...(hasAmount && {
            "a paid event without an amount": atEach(shape.amountPaths, undefined),
            "a paid event with text for an amount": atEach(shape.amountPaths, "all of it"),
          }),
        };
        const sent = await check.context.pace.each(Object.entries(damages), async ([label, values]) => {
          const event = edited(order.invent("succeeded"), values ?? {});
          const body = values ? undefined : format.encode(event.payload).slice(0, -20);
          const exchange = await check.send(label, "no_error", event, { body });
          // It may rightly ask for a retry when the gateway disagrees.
          if (values && exchange.askedGateway) exchange.wanted = "anything";
          return exchange;
        });
        const last = sent.at(-1);
        if (last && hasAmount) last.label = "paid events with no amount, and with text for one";
        // The gateway never sends these, and only it can sign them.
        if (last) check.expectOrder(order, ["pending"], last, { explainedBy: "wrong-amount", severity: "warn" });
      },
    },
  ];
}
