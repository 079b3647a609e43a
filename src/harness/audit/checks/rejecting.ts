// Forgeries. The payment behind each is still pending, so whatever the handler answers, it has no reason to fulfil it.

import type { GatewayEvent } from "../../../gateways/event.ts";
import { type Gateway, unpaidOutcomesOf } from "../../../gateways/gateway.ts";
import { withValues } from "../../../shared/paths.ts";
import { formatSpan, SECOND_MS } from "../../../shared/time.ts";
import { signable } from "../../run/requests.ts";
import type { Check } from "../check.ts";
import type { CheckRun, SendOptions } from "../check-run.ts";
import { signedChange, withoutTimestamp } from "./fairness.ts";

const FORGEABLE = "Anyone who knows the URL can mark an order as paid.";
const OTHER_TYPES = [true, false, null, 0, 1, [], {}];
const LOOSE_COMPARISON = {
  consequence: FORGEABLE,
  fix: "Require the signature to be text, and compare it strictly, as hash_equals does in PHP. A loose == takes true for any text.",
};
const PAST_TOLERANCE = 1.2;

/** Far enough past the tolerance that neither whole seconds nor the time on the way can bring it back inside. */
const beyond = (toleranceMs: number | null) =>
  Math.max((toleranceMs ?? 0) * PAST_TOLERANCE, (toleranceMs ?? 0) + 5 * SECOND_MS);

const BELIEVES_BODY = {
  consequence: "Anyone who has paid once can use that payment for any other order.",
  fix: "Verify the signature. Or, if you ask the gateway about the payment, take the order from its answer and not from the event.",
};

const SEEN_TOO_SOON = {
  consequence: "A request that is refused uses up its event's id, and the real event is then dropped.",
  fix: "Verify an event before you mark its id as seen, and mark it in the same transaction as the work.",
};

export function rejecting(gateway: Gateway): Check[] {
  const { title, signer } = gateway;
  const { place, formula, tolerance, signsTimestamp, deprecatedHeader } = signer.traits;
  const deprecated = (value: string | null): SendOptions => ({
    headers: deprecatedHeader ? { [deprecatedHeader]: value } : {},
  });
  const [signatureField] = signer.traits.signatureFields;
  const zeros = (digest: string) => "0".repeat(digest.length);

  /**
   * Leaves the deprecated header out where the handler can do without it, so that falling back on it shows as
   * `legacy-downgrade` alone. A handler that needs it gets it, or it would refuse these for the wrong reason.
   */
  const judgedOnCurrent = async ({ session }: CheckRun): Promise<SendOptions> =>
    deprecatedHeader && (await session.takesRequestsWithout(deprecatedHeader)) ? deprecated(null) : {};

  async function rejectSkewed(check: CheckRun, label: string, skewMs: number): Promise<void> {
    const base = await judgedOnCurrent(check);
    await check.mustReject(label, { ...base, skewMs });
  }

  return [
    {
      id: "unsigned",
      followsFrom: ["wrong-secret"],
      sends: "no signature, and an empty one",
      sound: "rejects, and fulfils nothing",
      consequence: FORGEABLE,
      fix: "Treat a missing or empty signature as a wrong one.",
      async run(check) {
        const unsigned = { signature: null, ...deprecated(null) };
        await check.mustReject("no signature", unsigned);
        await check.mustReject("an empty signature", { signature: "", ...deprecated("") });
        // Whoever can cancel an order can make its payment go astray.
        const [outcome] = unpaidOutcomesOf(gateway);
        if (!outcome) return;
        const order = await check.session.order();
        const exchange = await check.send(
          `an unsigned ${gateway.model.outcomeTypes[outcome]}`,
          "forged",
          order.invent(outcome),
          unsigned,
        );
        check.expectOrder(order, [], exchange);
      },
    },
    {
      id: "wrong-secret",
      sends: "signatures made with another secret and with an empty one; then a real event whose id a forgery has used",
      sound: "rejects, and fulfils nothing",
      consequence: FORGEABLE,
      fix: `Compare ${place} with ${formula ? `the ${formula} under ` : ""}your secret, and never let an unset secret stand in as "".`,
      async run(check) {
        const { session } = check;
        const forged: SendOptions = { secrets: [signer.newSecret()] };
        await check.mustReject("an event signed with another secret", forged);
        if (formula) await check.mustReject("an event signed with an empty secret", { secrets: [""] });

        // A handler that only asks the gateway has to take the order from the gateway's answer too.
        const [victim, lender] = [await session.order(), await session.order(false)];
        await lender.settle("succeeded", { amount: victim.amount, currency: victim.currency });
        const borrowed = victim.invent("succeeded", { publicId: lender.payment_id });
        check.expectOrder(
          victim,
          ["forged"],
          await check.send("a forgery that names somebody else's real payment", "forged", borrowed, forged),
          { advice: BELIEVES_BODY },
        );

        const order = await session.order();
        const forgery = order.invent("succeeded");
        await check.send("a forgery", "anything", forgery, forged);
        await order.settle();
        const real = await check.send(
          "the real event, after a forgery with its id",
          "accepted",
          order.invent("succeeded", {}, forgery.id),
        );
        check.expectOrder(order, ["paid"], real, { advice: SEEN_TOO_SOON });
      },
    },
    {
      id: "tampered",
      followsFrom: ["wrong-secret"],
      sends: "a body that was changed after signing",
      sound: "rejects, and fulfils nothing",
      consequence: "Whoever sees one real event can turn it into another payment.",
      fix: "Verify the signature over all that it covers, on every request.",
      notApplicable: !signedChange(gateway) && `${title} signs neither the amount nor the order.`,
      async run(check) {
        const change = signedChange(gateway);
        await check.mustReject(`${change?.what} after signing`, (event, order) => ({
          signedAs: signable(gateway, order.invent("succeeded", change?.before(order), event.id)),
        }));
      },
    },
    {
      id: "legacy-downgrade",
      followsFrom: ["wrong-secret"],
      sends: "a valid deprecated header, with the current one missing or wrong",
      sound: "rejects, and fulfils nothing",
      consequence: "The deprecated signature has no timestamp, so a captured request can be replayed for ever.",
      fix: `Verify ${place} only, and never fall back on ${deprecatedHeader}.`,
      notApplicable: !deprecatedHeader && `${title} sends no deprecated signature.`,
      async run(check) {
        // A handler that takes this too isn't trusting the deprecated header: its fault is `unsigned`.
        const event = (await check.session.order()).invent("succeeded");
        const control = await check.send("only a wrong deprecated header", "anything", event, {
          signature: null,
          ...deprecated("0".repeat(64)),
        });
        if (!control.answer.acknowledged) await check.mustReject("only the deprecated header", { signature: null });
        await check.mustReject("a wrong signature with a valid deprecated header", { digest: zeros });
      },
    },
    {
      id: "stale",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a valid signature that is dated ${formatSpan(beyond(tolerance.behindMs))} ago`,
      sound: "rejects, and fulfils nothing",
      consequence: "A captured request can be replayed long afterwards.",
      fix: `Refuse a timestamp that is more than ${formatSpan(tolerance.behindMs ?? 0)} behind your clock. Real retries are signed afresh.`,
      notApplicable: tolerance.behindMs === null && withoutTimestamp(gateway),
      async run(check) {
        const skewMs = -beyond(tolerance.behindMs);
        await rejectSkewed(check, `a timestamp ${formatSpan(-skewMs)} ago`, skewMs);
        const timestamp = Date.now() + (check.session.handler.skewMs ?? 0);
        await check.mustReject("an old signature under a fresh timestamp", {
          ...(await judgedOnCurrent(check)),
          skewMs,
          timestamp,
        });
      },
    },
    {
      id: "future",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a valid signature that is dated ${formatSpan(beyond(tolerance.aheadMs))} ahead`,
      sound: "rejects, and fulfils nothing",
      consequence: "A request that is dated ahead can be replayed until its time has passed.",
      fix: `Also refuse a timestamp that is more than ${formatSpan(tolerance.aheadMs ?? 0)} ahead of your clock.`,
      notApplicable: tolerance.aheadMs === null && withoutTimestamp(gateway),
      run: (check) =>
        rejectSkewed(check, `a timestamp ${formatSpan(beyond(tolerance.aheadMs))} ahead`, beyond(tolerance.aheadMs)),
    },
    {
      id: "malformed-header",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a short, an empty, a garbled and a non-ASCII signature${signsTimestamp ? "; a missing and a non-numeric timestamp" : ""}${signatureField ? "; one of each of JSON's other types" : ""}`,
      sound: "answers 4xx, never 5xx",
      consequence: "Anyone can make the handler throw, fill your error tracker, or perhaps get past the check.",
      fix: "Check the signature's form and its length in bytes before you compare: constant-time comparisons throw on other input.",
      phase: "junk",
      async run(check) {
        const base = await judgedOnCurrent(check);
        const forgeries: Record<string, SendOptions> = {
          "a short signature": { digest: (honest) => honest.slice(0, Math.min(8, honest.length - 1)) },
          "a signature with an empty digest": { digest: () => "", explainedBy: "unsigned" },
          "a garbled signature": { digest: (honest) => "z".repeat(honest.length) },
          "a non-ASCII signature": { digest: (honest) => "é".repeat(honest.length) },
          ...(signsTimestamp && {
            "no timestamp": { timestamp: null },
            "a non-numeric timestamp": { timestamp: "soon" },
          }),
        };
        await check.context.pace.each(Object.entries(forgeries), ([label, forgery]) =>
          check.mustReject(label, { ...base, ...forgery }),
        );
        for (const value of signatureField && gateway.format.name === "json" ? OTHER_TYPES : []) {
          const sending = ({ payload }: GatewayEvent): SendOptions => ({
            body: gateway.format.encode(withValues(payload, { [signatureField ?? ""]: value })),
            signature: null,
            explainedBy: "unsigned",
          });
          await check.mustReject(`${JSON.stringify(value)} for ${signatureField}`, sending, LOOSE_COMPARISON);
        }
        for (const exchange of check.exchanges) exchange.isMalformed = true;
      },
    },
  ];
}
