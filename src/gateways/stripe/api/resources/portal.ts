import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { pageUrl } from "../../../api-parts.ts";
import type { Books } from "../../billing/books.ts";
import { changePlan, requireChangeable } from "../../billing/life/changing.ts";
import type { PortalConfiguration, PortalFlow } from "../../billing/records.ts";
import { notAllowed } from "../../errors.ts";
import { listing, matches, retrieving } from "../lists.ts";
import { count, flag, id, listOf, merged, metadata, only, orEmpty, params } from "../params.ts";
import { route } from "../route.ts";
import { chosenEdit, discountShape, proration } from "./choices.ts";

const about = params({ subscription: id }, "subscription");

const flowData = params(
  {
    type: z.enum(
      ["payment_method_update", "subscription_cancel", "subscription_update", "subscription_update_confirm"],
      {
        error: "any but payment_method_update and the subscription's cancel and updates isn't simulated",
      },
    ),
    after_completion: params(
      {
        type: z.enum(["hosted_confirmation", "portal_homepage", "redirect"]),
        redirect: params({ return_url: pageUrl }, "return_url"),
        hosted_confirmation: params({ custom_message: z.string().max(500) }),
      },
      "type",
    ),
    subscription_cancel: about,
    subscription_update: about,
    subscription_update_confirm: params(
      {
        subscription: id,
        items: listOf(params({ id, price: id, quantity: count }, "id")),
        discounts: discountShape.discounts,
      },
      "subscription",
      "items",
    ),
  },
  "type",
);

function flowOf(
  books: Books,
  customer: string,
  { type, after_completion: after, ...given }: z.output<typeof flowData>,
): PortalFlow {
  const message = after?.type === "hosted_confirmation" ? (after.hosted_confirmation?.custom_message ?? "") : undefined;
  const ending = { type, redirect: after?.redirect?.return_url, message };
  if (type === "payment_method_update") return ending;
  const [asked, param] = [given[type], `flow_data.${type}`];
  if (!asked) throw invalidField(param, "is required");
  const subscription = books.get("subscription", asked.subscription, `${param}.subscription`);
  if (subscription.customer !== customer) throw invalidField(`${param}.subscription`, "is another customer's");
  requireChangeable(subscription);
  // Applications look for these words.
  if (type === "subscription_cancel" && subscription.cancel_at !== null)
    throw notAllowed(`The subscription ${subscription.id} is already set to be canceled at period end.`);
  const change = type === "subscription_update_confirm" ? given[type] : undefined;
  if (change) {
    const preview = books.preview();
    const items = change.items.map((each, index) =>
      chosenEdit(preview, each, subscription.items, `${param}.items.${index}.`),
    );
    changePlan(preview, preview.linked("subscription", subscription.id), { items, discounts: change.discounts });
  }
  return { ...ending, ...asked };
}

const [KIND, CONFIGURATIONS] = ["billing_portal.configuration", "billing_portal/configurations"] as const;

const configurationShape = {
  active: flag,
  default_return_url: orEmpty(pageUrl),
  metadata,
  features: params({
    payment_method_update: params({ enabled: flag }),
    subscription_cancel: params({
      enabled: flag,
      mode: z.enum(["at_period_end", "immediately"]),
      proration_behavior: only("none"),
    }),
    subscription_update: params({
      enabled: flag,
      proration_behavior: proration,
      products: listOf(params({ product: id, prices: listOf(id) }, "product", "prices")),
    }),
  }),
};

function configure(
  kept: PortalConfiguration,
  { features = {}, metadata, ...given }: Partial<z.output<z.ZodObject<typeof configurationShape>>>,
): PortalConfiguration {
  const { payment_method_update: card, subscription_cancel: cancel, subscription_update: change } = features;
  const isOff = ([button, feature]: [string, { enabled?: boolean } | undefined]) =>
    !(feature?.enabled ?? !kept.without?.includes(button));
  return Object.assign(kept, given, {
    metadata: merged(kept.metadata, metadata),
    cancel: cancel?.mode ?? kept.cancel,
    proration_behavior: change?.proration_behavior ?? kept.proration_behavior,
    products: change?.products ?? kept.products,
    without: Object.entries({ card, cancel, change })
      .filter(isOff)
      .map(([button]) => button),
  });
}

export const portal = [
  route(
    "POST /billing_portal/sessions",
    params({ customer: id, configuration: id, return_url: pageUrl, flow_data: flowData }, "customer"),
    (books, given) => {
      const { customer, configuration = null, flow_data } = given;
      const settings =
        configuration === null ? undefined : books.get("billing_portal.configuration", configuration, "configuration");
      const return_url = given.return_url ?? settings?.default_return_url ?? null;
      books.get("customer", customer, "customer");
      const flow = flow_data ? flowOf(books, customer, flow_data) : null;
      return books.announce(books.add("billing_portal.session", { customer, configuration, return_url, flow }));
    },
  ),
  route(`POST /${CONFIGURATIONS}`, params(configurationShape, "features"), (books, given) =>
    configure(
      books.add(KIND, {
        active: true,
        default_return_url: null,
        cancel: "at_period_end",
        proration_behavior: "none",
        without: ["cancel", "change", "card"],
      }),
      given,
    ),
  ),
  route(`POST /${CONFIGURATIONS}/:id`, params(configurationShape), (books, given, call) =>
    configure(books.save(books.get(KIND, call.id)), given),
  ),
  retrieving(KIND, CONFIGURATIONS),
  listing(KIND, CONFIGURATIONS, { active: flag, is_default: flag }, ({ active, is_default }) => ({
    fits: (each) => matches(each, { active }) && !is_default,
  })),
];
