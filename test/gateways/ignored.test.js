import { expect, test } from "vitest";
import { ignoredFinder } from "../../src/gateways/ignored.ts";
import { loadGateway } from "../../src/gateways/list.ts";
import { parseForm } from "../../src/gateways/stripe/api/params.ts";

test.each([
  [
    "stripe",
    { body: parseForm("line_items[0][tax_rates][0]=a&line_items[1][tax_rates][0]=b&locale=en") },
    ["line_items.tax_rates"],
  ],
  [
    "stripe",
    { body: parseForm("allow_promotion_codes=false&confirmation_method=automatic&ui_mode=hosted&customer=") },
    [],
  ],
  ["stripe", { body: parseForm("confirmation_method=manual&ui_mode=embedded") }, ["confirmation_method"]],
  ["stripe", { headers: { "stripe-account": "acct_1" } }, ["stripe-account"]],
  [
    "midtrans",
    { body: { credit_card: { secure: true, type: "authorize" }, enabled_payments: [] } },
    ["credit_card.type"],
  ],
  ["xendit", { body: { payment_methods: null, capture_method: "MANUAL" } }, ["capture_method"]],
])("of a call to %s with %j, these matter: %j", async (name, call, found) => {
  expect(ignoredFinder((await loadGateway(name)).api.ignored)(call)).toEqual(found);
});
