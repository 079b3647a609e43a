// Forgeries. The payment behind each has really succeeded, so a handler that calls back still has to refuse them itself.

import type { Gateway } from "../../../gateways/gateway.ts";
import { formatSpan, SECOND_MS } from "../../../shared/time.ts";
import { sealable } from "../../app/requests.ts";
import type { Check } from "../check.ts";
import type { Sending, Trial } from "../trial.ts";
import { signedChange, withoutTimestamp } from "./fairness.ts";

const FORGEABLE = "Anyone who knows the URL can mark an order as paid.";
const PAST_TOLERANCE = 1.2;

/** Far enough past the tolerance that neither whole seconds nor the time on the way can bring it back inside. */
const beyond = (toleranceMs: number | null) =>
  Math.max((toleranceMs ?? 0) * PAST_TOLERANCE, (toleranceMs ?? 0) + 5 * SECOND_MS);

export function rejecting(gateway: Gateway): Check[] {
  const { title, signer } = gateway;
  const { place, formula, tolerance, signsTimestamp, deprecatedHeader } = signer.traits;
  const deprecated = (value: string | null): Sending => ({
    headers: deprecatedHeader ? { [deprecatedHeader]: value } : {},
  });
  const zeros = (digest: string) => "0".repeat(digest.length);

  /**
   * Leaves the deprecated header out where the handler can do without it, so that falling back on it shows as
   * `legacy-downgrade` alone. A handler that needs it gets it, or it would refuse these for the wrong reason.
   */
  const judgedOnCurrent = async ({ session }: Trial): Promise<Sending> =>
    deprecatedHeader && (await session.takesRequestsWithout(deprecatedHeader)) ? deprecated(null) : {};

  async function rejectSkewed(trial: Trial, label: string, skewMs: number): Promise<void> {
    const base = await judgedOnCurrent(trial);
    await trial.mustReject(() => ({ [label]: { ...base, skewMs } }));
  }

  return [
    {
      id: "unsigned",
      followsFrom: ["wrong-secret"],
      sends: "no signature, and an empty one",
      sound: "rejects",
      consequence: FORGEABLE,
      fix: "Treat a missing or empty signature as a wrong one.",
      run: (trial) =>
        trial.mustReject(() => ({
          "no signature": { signature: null, ...deprecated(null) },
          "an empty signature": { signature: "", ...deprecated("") },
        })),
    },
    {
      id: "wrong-secret",
      sends: "signatures made with another secret, and with an empty one",
      sound: "rejects",
      consequence: FORGEABLE,
      fix: `Compare ${place} with ${formula ? `the ${formula} under ` : ""}your secret, and never let an unset secret stand in as "".`,
      run: (trial) =>
        trial.mustReject(() => ({
          "signed with another secret": { secrets: [signer.newSecret()] },
          ...(formula && { "signed with an empty secret": { secrets: [""] } }),
        })),
    },
    {
      id: "tampered",
      followsFrom: ["wrong-secret"],
      sends: "a body that was changed after signing",
      sound: "rejects",
      consequence: "Whoever sees one real event can turn it into another payment.",
      fix: "Verify the signature over all that it covers, on every request.",
      notApplicable: !signedChange(gateway) && `${title} signs neither the amount nor the order.`,
      run: (trial) =>
        trial.mustReject((event, order) => {
          const change = signedChange(gateway);
          const original = order.invent("succeeded", change?.before(order), event.id);
          return { [`${change?.what} after signing`]: { signedAs: sealable(gateway, original) } };
        }),
    },
    {
      id: "legacy-downgrade",
      followsFrom: ["wrong-secret"],
      sends: "a valid deprecated header, with the current one missing or wrong",
      sound: "rejects",
      consequence: "The deprecated signature has no timestamp, so a captured request can be replayed for ever.",
      fix: `Verify ${place} only, and never fall back on ${deprecatedHeader}.`,
      notApplicable: !deprecatedHeader && `${title} sends no deprecated signature.`,
      async run(trial) {
        // A handler that takes this too isn't trusting the deprecated header: its fault is `unsigned`.
        const event = await (await trial.session.order()).settle();
        const control = await trial.send("only a wrong deprecated header", "anything", event, {
          signature: null,
          ...deprecated("0".repeat(64)),
        });
        await trial.mustReject(() => ({
          ...(!control.answer.acknowledged && { "only the deprecated header": { signature: null } }),
          "a wrong signature with a valid deprecated header": { digest: zeros },
        }));
      },
    },
    {
      id: "stale",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a valid signature that is dated ${formatSpan(beyond(tolerance.behindMs))} ago`,
      sound: "rejects",
      consequence: "A captured request can be replayed long afterwards.",
      fix: `Refuse a timestamp that is more than ${formatSpan(tolerance.behindMs ?? 0)} behind your clock. Real retries are signed afresh.`,
      notApplicable: tolerance.behindMs === null && withoutTimestamp(gateway),
      run: (trial) =>
        rejectSkewed(trial, `a timestamp ${formatSpan(beyond(tolerance.behindMs))} ago`, -beyond(tolerance.behindMs)),
    },
    {
      id: "future",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a valid signature that is dated ${formatSpan(beyond(tolerance.aheadMs))} ahead`,
      sound: "rejects",
      consequence: "A request that is dated ahead can be replayed until its time has passed.",
      fix: `Also refuse a timestamp that is more than ${formatSpan(tolerance.aheadMs ?? 0)} ahead of your clock.`,
      notApplicable: tolerance.aheadMs === null && withoutTimestamp(gateway),
      run: (trial) =>
        rejectSkewed(trial, `a timestamp ${formatSpan(beyond(tolerance.aheadMs))} ahead`, beyond(tolerance.aheadMs)),
    },
    {
      id: "malformed-header",
      followsFrom: ["wrong-secret", "legacy-downgrade"],
      sends: `a short, a garbled and a non-ASCII signature${signsTimestamp ? "; a missing and a non-numeric timestamp" : ""}`,
      sound: "answers 4xx, never 5xx",
      consequence: "Anyone can make the handler throw, fill your error tracker, or perhaps get past the check.",
      fix: "Check the signature's form and its length in bytes before you compare: constant-time comparisons throw on other input.",
      phase: "junk",
      async run(trial) {
        const base = await judgedOnCurrent(trial);
        await trial.mustReject(() => ({
          "a short signature": { ...base, digest: (honest) => honest.slice(0, Math.min(8, honest.length - 1)) },
          "a garbled signature": { ...base, digest: (honest) => "z".repeat(honest.length) },
          "a non-ASCII signature": { ...base, digest: (honest) => "é".repeat(honest.length) },
          ...(signsTimestamp && {
            "no timestamp": { ...base, timestamp: null },
            "a non-numeric timestamp": { ...base, timestamp: "soon" },
          }),
        }));
      },
    },
  ];
}
