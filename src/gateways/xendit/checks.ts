import type { Gateway } from "../gateway.ts";
import type { CaseStep, CheckCase, OwnCheck } from "../testing.ts";
import type { Product, XenditDetails } from "./details.ts";

export function xenditChecks(product: Product, events: Gateway["model"]["events"]): OwnCheck[] {
  const compare =
    "Compare the whole x-callback-token header with your token, in constant time, and refuse every request while your token is unset.";
  const token = (label: string, rewrite: (honest: string) => string): CheckCase => ({
    steps: [
      {
        label,
        wanted: "forged",
        forging: { rewrite },
        event: (payment, at) => events(payment, "succeeded", at).at(-1),
      },
    ],
  });
  const both = [0, 1].map(
    (index): CaseStep => ({
      label: "the payment's and the session's callbacks",
      becomes: { status: "succeeded" },
      event: (payment, at) => events(payment, "succeeded", at)[index],
    }),
  );
  const settled: CaseStep = {
    label: "the paid callback of an invoice that has become SETTLED",
    becomes: { status: "succeeded", details: { isSettled: true } as XenditDetails },
    event: (payment, at) => events(payment, "succeeded", at).at(-1),
  };
  return [
    { id: "unsigned", fix: compare },
    {
      id: "wrong-secret",
      fix: compare,
      cases: [
        token("all but the last character of the token", (honest) => honest.slice(0, -1)),
        token("the token with a character added", (honest) => `${honest}0`),
      ],
    },
    {
      id: "duplicate",
      fix: `Fulfil in an update that matches only an unpaid ${product === "invoice" ? "external_id" : "reference_id"}, and answer 2xx when it matches none.`,
    },
    {
      id: "ping",
      fix: 'Answer 2xx when the order isn\'t yours. "Test and save" sends a paid invoice that nobody made.',
    },
    ...["wrong-amount", "wrong-currency"].map((id) => ({
      id,
      warnsOnly: true,
      weight:
        "A buyer can't change the price that your server gave Xendit. It takes a mistake on your side, such as an order that is edited afterwards.",
    })),
    ...(product === "invoice"
      ? [
          {
            id: "unknown-event",
            warnsOnly: true,
            weight: "Xendit sends an invoice's URL nothing but PAID and EXPIRED today.",
          },
          {
            id: "settled-invoice",
            sends: "a paid callback for an invoice that the API already calls `SETTLED`",
            sound: "fulfils once",
            consequence:
              "A paid invoice becomes SETTLED, at once or days later. A callback that is read after that is dropped for good.",
            fix: "When you read the invoice back, take SETTLED for paid, as well as PAID.",
            cases: [{ explainedBy: "genuine", steps: [settled] }],
          },
        ]
      : []),
    ...(product === "session"
      ? [
          {
            id: "second-event",
            cases: [both, both.toReversed()].map((steps): CheckCase => ({ explainedBy: "duplicate", steps })),
          },
        ]
      : []),
  ];
}
