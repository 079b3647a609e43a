import type { Gateway } from "../gateway.ts";
import type { CaseStep, CheckCase, OwnCheck } from "../testing.ts";
import type { Product } from "./details.ts";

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
    // Each product has a URL of its own.
    { id: "unknown-event", warnsOnly: product === "invoice" },
    // Xendit advises comparing the amount, and says nothing of the currency.
    { id: "wrong-currency", warnsOnly: true },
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
