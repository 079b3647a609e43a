// Forgeries. The payment behind each has really succeeded, so a handler that calls back still has to refuse them itself.
import { newSecret } from "../../../gateways/kasera/ids.ts";
import { isSuccess } from "../../../transport/answer.ts";
import type { Check } from "../check.ts";
import type { Sending, Trial } from "../trial.ts";

const FORGEABLE = "Anyone who knows the URL can mark an order as paid.";
const SIX_MINUTES = 360;
const WRONG_DIGEST = "0".repeat(64);
const absent = () => undefined;

/**
 * Leaves the deprecated header out where the handler can do without it, so that falling back on it shows as
 * `legacy-downgrade` alone. A handler that needs it gets it, or it would refuse these for the wrong reason.
 */
const judgedOnV1 = async ({ session }: Trial): Promise<Sending> =>
  (await session.takesV1Alone()) ? { legacy: null } : {};

async function rejectSkewed(trial: Trial, label: string, skewSeconds: number): Promise<void> {
  const base = await judgedOnV1(trial);
  await trial.mustReject(() => ({ [label]: { ...base, skewSeconds } }));
}

export const REJECTING: Check[] = [
  {
    id: "unsigned",
    followsFrom: ["wrong-secret"],
    sends: "no signature, and an empty one",
    sound: "rejects",
    consequence: FORGEABLE,
    fix: "Treat a missing or empty signature as a wrong one.",
    run: (trial) =>
      trial.mustReject(() => ({
        "no signature headers": { v1: absent, legacy: null },
        "empty signature headers": { v1: () => "", legacy: "" },
      })),
  },
  {
    id: "wrong-secret",
    sends: "signatures made with another secret, and with an empty one",
    sound: "rejects",
    consequence: FORGEABLE,
    fix: 'Compare v1 with the HMAC-SHA256 of "<t>.<raw body>" under your secret, and never let an unset secret stand in as "".',
    run: (trial) =>
      trial.mustReject(() => ({
        "signed with another secret": { secrets: [newSecret()] },
        "signed with an empty secret": { secrets: [""] },
      })),
  },
  {
    id: "tampered",
    followsFrom: ["wrong-secret"],
    sends: "a body that was changed after signing",
    sound: "rejects",
    consequence: "Whoever sees one real event can turn it into a payment of any amount.",
    fix: "Verify the signature over the whole body, on every request.",
    run: (trial) =>
      trial.mustReject((event) => ({
        "the amount raised after signing": {
          signedBody: JSON.stringify({ ...event, data: { ...event.data, amount: event.data.amount - 1 } }),
        },
      })),
  },
  {
    id: "legacy-downgrade",
    followsFrom: ["wrong-secret"],
    sends: "a valid deprecated header, with V1 missing or wrong",
    sound: "rejects",
    consequence: "The deprecated signature has no timestamp, so a captured request can be replayed for ever.",
    fix: "Verify Kasera-Signature-V1 only, and never fall back on Kasera-Signature.",
    async run(trial) {
      // A handler that takes this too isn't trusting the deprecated header: its fault is `unsigned`.
      const event = await (await trial.session.order()).settle();
      const control = await trial.send("no V1, and a wrong deprecated header", "anything", event, {
        v1: absent,
        legacy: WRONG_DIGEST,
      });
      await trial.mustReject(() => ({
        ...(!isSuccess(control.answer.status) && { "only the deprecated header": { v1: absent } }),
        "a wrong V1 with a valid deprecated header": { v1: ({ t }) => `t=${t},v1=${WRONG_DIGEST}` },
      }));
    },
  },
  {
    id: "stale",
    followsFrom: ["wrong-secret", "legacy-downgrade"],
    sends: "a valid signature with `t` six minutes ago",
    sound: "rejects",
    consequence: "A captured request can be replayed long afterwards.",
    fix: "Refuse a t that is more than 300 seconds behind your clock. Real retries are signed afresh.",
    run: (trial) => rejectSkewed(trial, "t six minutes ago", -SIX_MINUTES),
  },
  {
    id: "future",
    followsFrom: ["wrong-secret", "legacy-downgrade"],
    sends: "a valid signature with `t` six minutes ahead",
    sound: "rejects",
    consequence: "A request that is dated ahead can be replayed until its time has passed.",
    fix: "Compare the absolute difference between t and your clock with 300 seconds.",
    run: (trial) => rejectSkewed(trial, "t six minutes ahead", SIX_MINUTES),
  },
  {
    id: "malformed-header",
    followsFrom: ["wrong-secret", "legacy-downgrade"],
    sends: "a short, a non-hex and a non-ASCII `v1`; a missing and a non-numeric `t`",
    sound: "answers 4xx, never 5xx",
    consequence: "Anyone can make the handler throw, fill your error tracker, or perhaps get past the check.",
    fix: "Check that t is digits and v1 is 64 hex digits before you compare: constant-time comparisons throw on other input.",
    phase: "junk",
    async run(trial) {
      const base = await judgedOnV1(trial);
      await trial.mustReject(() => ({
        "a short v1": { ...base, v1: ({ t, digest }) => `t=${t},v1=${digest.slice(0, 8)}` },
        "a non-hex v1": { ...base, v1: ({ t }) => `t=${t},v1=${"z".repeat(64)}` },
        "a non-ASCII v1": { ...base, v1: ({ t }) => `t=${t},v1=${"é".repeat(64)}` },
        "no t": { ...base, v1: ({ digest }) => `v1=${digest}` },
        "a non-numeric t": { ...base, v1: ({ digest }) => `t=soon,v1=${digest}` },
      }));
    },
  },
];
