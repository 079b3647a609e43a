// What the provider really sends, and a handler has to take.

import type { Gateway } from "../../../gateways/gateway.ts";
import { atEach, withValues } from "../../../shared/paths.ts";
import { formatSpan, MINUTE_MS, SECOND_MS } from "../../../shared/time.ts";
import { unknownEventFor } from "../../run/orders.ts";
import type { Exchange, Violation } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import { dataPathOf, retriesOf, withoutTimestamp } from "./fairness.ts";

/** Well inside the tolerance, so that the time on the way can't push a request over it. */
const SHARE_OF_TOLERANCE = 0.8;
/** A handler that needs more of the deadline than this on a quiet machine will miss it under load. */
const SHARE_OF_DEADLINE = 0.2;

export const mispriced = (what: string): Violation => ({
  verdict: "fail",
  harm: "unpaid",
  exchange: undefined,
  what,
  consequence: "The buyer is charged another price than the order's.",
  fix: "Give the gateway the amount in its own unit for that currency: not every currency has cents. If the payment is right, have the hook give its amount in that unit.",
});

export const genuine: Check = {
  id: "genuine",
  sends: "a real paid event",
  sound: "answers 2xx and fulfils once",
  consequence: "Buyers pay, and don't get exactly what they paid for.",
  fix: "Fulfil the order once for its paid event, and answer 2xx.",
  async run(check) {
    const order = await check.session.order();
    await check.context.effects?.requireUnfulfilled([order]);
    const exchange = await check.send("a real paid event", "accepted", await order.settle());
    check.context.pace.noteAnswer(exchange.answer);
    check.expectOrder(order, ["paid"], exchange);
  },
};

export function accepting(gateway: Gateway): Check[] {
  const { title, shape, signer, format, ping } = gateway;
  const { tolerance, coversRawBody, rotates } = signer.traits;
  const toleranceMs = tolerance.behindMs ?? tolerance.aheadMs;
  const skewOf = (ms: number | null) => (ms ?? toleranceMs ?? 0) * SHARE_OF_TOLERANCE;
  return [
    {
      id: "raw-body",
      sends: "a valid body whose bytes change when it is parsed and written again",
      sound: "accepts",
      consequence: `A payment is refused whenever a name or an order has a character that is written another way. It is ${retriesOf(gateway)}, and then lost.`,
      fix: "Compute the signature over the request's raw bytes, before any parser sees them.",
      notApplicable: !coversRawBody && `${title} doesn't sign the body's bytes.`,
      run: async (check) =>
        void (await check.mustAccept(
          `a paid event with escapes${shape.freeTextPath ? " and non-ASCII text" : ""}`,
          ({ payload }) => ({
            body: format.encode(
              withValues(payload, atEach(shape.freeTextPath ? [shape.freeTextPath] : [], "Déwi & Putri 🌺 a/b")),
            ),
            respell: true,
          }),
        )),
    },
    {
      id: "rotation",
      followsFrom: ["legacy-downgrade"],
      sends: "two signatures, with its secret first, then second",
      sound: "accepts both",
      consequence: `Payments are refused for ${formatSpan(gateway.delivery.graceMs)} after each rotation of the secret.`,
      fix: `Collect every signature in ${signer.traits.place}, and accept when any of them matches.`,
      notApplicable: !rotates && `${title} signs with one secret at a time.`,
      async run(check) {
        const { secret } = check.session.handler;
        await check.mustAccept("two signatures, its secret first", () => ({ secrets: [secret, signer.newSecret()] }));
        await check.mustAccept("two signatures, its secret second", () => ({ secrets: [signer.newSecret(), secret] }));
      },
    },
    {
      id: "clock-skew",
      sends: `a timestamp ${formatSpan(skewOf(null))} off, each way`,
      sound: "accepts",
      consequence: "A little drift between the clocks has every payment refused.",
      fix: `Allow the timestamp to be up to ${formatSpan(toleranceMs ?? 0)} from your clock, in both directions.`,
      notApplicable: toleranceMs === null && withoutTimestamp(gateway),
      async run(check) {
        const [behindMs, aheadMs] = [skewOf(tolerance.behindMs), skewOf(tolerance.aheadMs)];
        // A timestamp is cut to whole seconds, which must not take it past a short tolerance.
        const cutMs = behindMs < MINUTE_MS ? Math.min(SECOND_MS, behindMs) : 0;
        await check.mustAccept(`a timestamp ${formatSpan(behindMs - cutMs)} ago`, () => ({ skewMs: cutMs - behindMs }));
        await check.mustAccept(`a timestamp ${formatSpan(aheadMs)} ahead`, () => ({ skewMs: aheadMs }));
      },
    },
    {
      id: "extra-fields",
      sends: "a paid event with fields added",
      sound: "accepts",
      consequence: "On the day that the provider adds a field, every payment is refused.",
      fix: "Validate the fields that you use, and ignore the rest.",
      run: async (check) =>
        void (await check.mustAccept("a paid event with two new fields", ({ payload }) => {
          const data = dataPathOf(gateway);
          const added = {
            hookladder_version: "2027-01",
            [data ? `${data}.hookladder_batch` : "hookladder_batch"]: format.name === "json" ? { number: 7 } : 7,
          };
          return { body: format.encode(withValues(payload, added)) };
        })),
    },
    {
      id: "ping",
      sends: "the gateway's ping, which is about no payment",
      sound: "answers 2xx",
      consequence: "The provider's test of your endpoint fails, so a healthy handler looks broken.",
      fix: "Look at the event's type before you touch its payment, and answer 2xx to a ping.",
      notApplicable: !ping && `${title} has no ping.`,
      async run(check) {
        const event = check.context.internals.holding.ping(gateway, check.session.handler.mode);
        if (event) await check.send(event.type, "accepted", event);
      },
    },
    {
      id: "unknown-event",
      sends: `${gateway.testing.otherEvents ? "the gateway's other events in their real shapes, and " : ""}a type that nobody knows`,
      sound: "answers 2xx, with no effect",
      consequence: `A new kind of event is ${retriesOf(gateway)} for nothing, or is taken for a payment.`,
      fix: "Act only on the types that you know, and answer 2xx to the rest.",
      notApplicable: !shape.typePath && `The events of ${title} have no type in their body.`,
      async run(check) {
        const [mentioned, order] = [await check.session.order(), await check.session.order()];
        const others = check.context.internals.holding.make(
          mentioned.payment_id,
          gateway.testing.otherEvents ?? (() => []),
        );
        let last: Exchange | undefined;
        for (const other of others) last = await check.send(other.type, "accepted", other);
        if (last) check.expectOrder(mentioned, ["pending"], last, { explainedBy: "not-paid" });
        const event = unknownEventFor(gateway, order);
        check.expectOrder(
          order,
          ["pending"],
          await check.send("an event of the type dispute.closed", "accepted", event),
          { explainedBy: "not-paid" },
        );
        // The gateway's API knows nothing of these, so one that asks it may rightly want them again later.
        for (const exchange of check.exchanges) if (exchange.askedGateway) exchange.wanted = "anything";
      },
    },
    {
      id: "unknown-order",
      sends: "a payment that isn't its own, and one that names no order at all",
      sound: "answers 2xx",
      consequence: `An endpoint gets every payment on the account, so each of the others is ${retriesOf(gateway)} for nothing.`,
      fix: "When the order isn't yours, or none is named, log it and answer 2xx.",
      async run(check) {
        await check.send(
          "a paid event for an order that it never made",
          "accepted",
          await (await check.session.order(false)).settle(),
        );
        const nameless = await check.context.orders.openNameless(check.session.handler);
        await check.send("a paid event that names no order, as a payment link's", "accepted", await nameless.settle());
      },
    },
    {
      id: "answer-time",
      isExclusive: () => true,
      sends: "a real paid event",
      sound: gateway.testing.advisedAnswerMs
        ? `answers within ${formatSpan(gateway.testing.advisedAnswerMs)}`
        : "answers within a fifth of the deadline",
      consequence:
        "Under load the answer misses the deadline, and the provider sends again what you have already worked on.",
      weight: "It is in time today, so no money is lost yet.",
      fix: "Store the event and answer. Send mail and call other services afterwards.",
      async run(check) {
        const exchange = await check.mustAccept("a real paid event");
        const { deadlineMs } = check.context.transport;
        const took = `took ${formatSpan(exchange.answer.durationMs)} of the ${formatSpan(deadlineMs)} allowed`;
        if (exchange.answer.durationMs > (gateway.testing.advisedAnswerMs ?? deadlineMs * SHARE_OF_DEADLINE))
          check.violations.push({ verdict: "warn", exchange, what: took });
        check.note = `It ${took}.`;
      },
    },
  ];
}
