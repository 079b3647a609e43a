import type { Gateway } from "../gateway.ts";
import type { Beat, OwnCheck, Story } from "../own-checks.ts";
import type { Product } from "./details.ts";

export function xenditChecks(product: Product, events: Gateway["events"]): OwnCheck[] {
  const compare =
    "Compare the whole x-callback-token header with your token, in constant time, and refuse every request while your token is unset.";
  const token = (label: string, rewrite: (honest: string) => string): Story => ({
    effects: 0,
    beats: [
      {
        label,
        wanted: "forged",
        forging: { rewrite },
        event: (payment, at) => events(payment, "succeeded", at).at(-1),
      },
    ],
  });
  const both = [0, 1].map(
    (index): Beat => ({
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
      stories: [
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
            stories: [both, both.toReversed()].map((beats): Story => ({ effects: 1, explainedBy: "duplicate", beats })),
          },
        ]
      : []),
  ];
}
