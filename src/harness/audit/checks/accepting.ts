// What the provider really sends, and a handler has to take.
import { newEventId, newSecret } from "../../../gateways/kasera/ids.ts";
import { pingPayload } from "../../../gateways/kasera/payloads.ts";
import { formatSpan } from "../../../shared/time.ts";
import type { Check } from "../check.ts";

const RETRIED = "The provider retries for 33 hours and then gives up.";
const FOUR_MINUTES = 240;
/** A handler that needs more of the deadline than this on a quiet machine will miss it under load. */
const SHARE_OF_DEADLINE = 0.2;

export const genuine: Check = {
  id: "genuine",
  sends: "a real paid event",
  sound: "answers 2xx and fulfils once",
  consequence: "Buyers pay, and don't get exactly what they paid for.",
  fix: "Verify the signature, store the event, answer 2xx, and fulfil the order once.",
  async run(trial) {
    const order = await trial.session.order();
    await trial.session.counter?.requireUnfulfilled(order);
    trial.expectEffects(
      order,
      1,
      await trial.send("a real paid event", "accepted", await order.settle(), { mayBeLimited: true }),
    );
  },
};

export const ACCEPTING: Check[] = [
  {
    id: "raw-body",
    sends: "valid JSON whose bytes change when it is parsed and written again",
    sound: "accepts",
    consequence: `A payment is refused whenever a name or an order has a character that is written another way. ${RETRIED}`,
    fix: "Compute the HMAC over the request's raw bytes, before any JSON parser sees them.",
    run: (trial) =>
      trial.mustAccept("a paid event with escapes and non-ASCII text", (event) => {
        const customer = { ...event.data.customer, name: "Déwi & Putri 🌺 a/b" };
        const body = JSON.stringify({ ...event, data: { ...event.data, customer } });
        return { body: body.replace("Déwi &", "Déwi \\u0026") };
      }),
  },
  {
    id: "rotation",
    followsFrom: ["legacy-downgrade"],
    sends: "two `v1` entries, with its secret first, then second",
    sound: "accepts both",
    consequence: "Payments are refused for 24 hours after each rotation of the secret.",
    fix: "Collect every v1 entry, not one per key, and accept when any of them matches.",
    async run(trial) {
      const { secret } = trial.session.settings;
      await trial.mustAccept("two v1 entries, its secret first", () => ({ secrets: [secret, newSecret()] }));
      await trial.mustAccept("two v1 entries, its secret second", () => ({ secrets: [newSecret(), secret] }));
    },
  },
  {
    id: "clock-skew",
    sends: "`t` four minutes off, each way",
    sound: "accepts",
    consequence: "A little drift between the clocks has every payment refused.",
    fix: "Allow t to be up to 300 seconds from your clock, in both directions.",
    async run(trial) {
      await trial.mustAccept("t four minutes ago", () => ({ skewSeconds: -FOUR_MINUTES }));
      await trial.mustAccept("t four minutes ahead", () => ({ skewSeconds: FOUR_MINUTES }));
    },
  },
  {
    id: "extra-fields",
    sends: "a paid event with fields added",
    sound: "accepts",
    consequence: "On the day that the provider adds a field, every payment is refused.",
    fix: "Validate the fields that you use, and ignore the rest.",
    run: (trial) =>
      trial.mustAccept("a paid event with two new fields", (event) => ({
        body: JSON.stringify({ ...event, api_version: "2027-01", data: { ...event.data, settlement: { batch: 7 } } }),
      })),
  },
  {
    id: "ping",
    sends: "`test.ping`, which has no `data`",
    sound: "answers 2xx",
    consequence: "The provider's test of your endpoint fails, so a healthy handler looks broken.",
    fix: "Look at type before you touch data, and answer 2xx to a ping.",
    async run(trial) {
      const { livemode } = (await trial.session.order()).invent("succeeded");
      await trial.send("test.ping", "accepted", pingPayload(newEventId(), livemode ? "live" : "test", Date.now()));
    },
  },
  {
    id: "unknown-event",
    sends: "a type that it doesn't know",
    sound: "answers 2xx, with no effect",
    consequence: "A new kind of event is retried for 33 hours for nothing, or is taken for a payment.",
    fix: "Act only on the types that you know, and answer 2xx to the rest.",
    async run(trial) {
      const order = await trial.session.order();
      const event = { ...order.invent("succeeded"), type: "dispute.closed" };
      trial.expectEffects(
        order,
        0,
        await trial.send("an event of the type dispute.closed", "accepted", event),
        "not-paid",
      );
    },
  },
  {
    id: "unknown-order",
    sends: "a payment that isn't its own",
    sound: "answers 2xx",
    consequence:
      "An endpoint gets every payment on the account, so each of the others is retried for 33 hours for nothing.",
    fix: "When the order isn't yours, log it and answer 2xx.",
    async run(trial) {
      await trial.send(
        "a paid event for an order that it never made",
        "accepted",
        await (await trial.session.order(false)).settle(),
      );
    },
  },
  {
    id: "answer-time",
    sends: "a real paid event",
    sound: "answers within a fifth of the deadline",
    consequence:
      "Under load the answer misses the deadline, and the provider sends again what you have already worked on.",
    fix: "Store the event and answer. Send mail and call other services afterwards.",
    async run(trial) {
      const exchange = await trial.send("a real paid event", "accepted", await (await trial.session.order()).settle());
      const { deadlineMs } = trial.session.transport;
      const took = `took ${formatSpan(exchange.answer.durationMs)} of the ${formatSpan(deadlineMs)} allowed`;
      if (exchange.answer.durationMs > deadlineMs * SHARE_OF_DEADLINE) exchange.warning = took;
      trial.note = `It ${took}.`;
    },
  },
];
