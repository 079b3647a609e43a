// What a scenario file may hold. The JSON Schema for editors is generated from this.

import * as z from "zod";
import * as requests from "../../control/requests.ts";
import { apiFaultFields, checkFault, faultFields, resolution } from "../../control/requests.ts";
import { environment } from "../../shared/config/app.ts";
import { endpointSettings } from "../../shared/config/options.ts";
import { parseAmount, parseCount } from "../../shared/input/amount.ts";
import { parseDuration } from "../../shared/input/duration.ts";
import * as field from "../../shared/input/fields.ts";
import { type GatewayFields, type GatewayTerms, gatewayFields } from "../../shared/input/gateway-fields.ts";
import { parseBoolean, parsePayloadValue, parseSpeed } from "../../shared/input/scalars.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { parsedBy } from "../../shared/input/validate.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Tree } from "../../shared/paths.ts";
import { SUBSCRIPTION_STATUSES } from "../../shared/subscription.ts";
import { formatSpan, isoTime } from "../../shared/time.ts";
import { DELIVERY_STATUSES, DISPUTE_STATUSES, FAULT_KINDS, REFUND_ANSWERS } from "../../shared/vocabulary.ts";

import { ALL, historySchema } from "../run/subscribers/history.ts";

/** Stands for the URL of an endpoint that has none until a `give_url` step. */
export const LATER = "http://later";

const name = z.string().trim().min(1);
const whole = <T extends z.ZodType>(schema: T) => field.orText(parseCount, schema);
const count = whole(z.int().min(0));
const flag = field.orText(parseBoolean, z.boolean());
const amount = field.orText(parseAmount, field.amount);
const realWait = field.duration.refine(
  (ms) => ms <= LIMITS.commandMs,
  `must be at most ${formatSpan(LIMITS.commandMs)}`,
);
const nothing = z.strictObject({}).nullable();

/** An object that may be left empty. */
const orEmpty = <T extends z.ZodType>(schema: T) =>
  z.preprocess((input) => input ?? {}, schema).meta({ shorthand: "null" });

/** An object whose one usual key may be given alone, as in `rotate: shop`. */
const orJust = <T extends z.ZodType>(key: string, schema: T) =>
  z.preprocess((input) => (typeof input === "string" ? { [key]: input } : input), schema);

const receiver = z.strictObject({
  secret: field.secret.optional().describe("Verify with this secret, not the endpoint's"),
  keep_secret: flag.optional().describe("Keep the old secret through a rotation"),
  forward: field
    .choice(["acknowledge_first", "fail_with_it"])
    .optional()
    .describe("Pass each event on to a second system"),
});

const endpointOf = (own: GatewayFields) =>
  endpointSettings(own).extend({ receiver: receiver.optional().describe("Settings for the built-in receiver") });

const typedValues = (gateway: GatewayTerms | undefined) => (values: Tree) =>
  Object.fromEntries(
    Object.entries(values).map(([path, value]) => [
      path,
      typeof value === "string" ? parsePayloadValue(path, value, gateway?.shape.paths[path]) : value,
    ]),
  );

const order = {
  as: name.optional().describe("A name for later steps"),
  mode: field.mode.optional(),
  amount: amount.optional(),
  currency: field.currency.optional(),
  external_id: field.label.optional(),
  merchant_ref: field.label.optional(),
  customer: field.person.optional(),
  payment_id: field.paymentId.optional(),
};

const anySelectors = {
  endpoint: name.optional(),
  payment: name.optional().describe("A name given with `as`"),

  mode: field.mode.optional(),
};

const other = orJust("endpoint", z.strictObject({ endpoint: anySelectors.endpoint, payment: anySelectors.payment }));
const { kind: _kind, ...faultKeys } = faultFields;

/** Stands for the type of the event that says a payment is paid. */
export const PAID = "paid";

const faultOf = (event: z.ZodType<string | undefined>) =>
  z
    .strictObject({
      endpoint: name.optional(),
      kind: field.choice([...FAULT_KINDS, "crash"]),
      ...faultKeys,
      event,
      times: whole(faultFields.times),
      status: whole(faultFields.status),
      copies: whole(faultFields.copies),
      when: field.choice(["sent", "answered"]).optional().describe("For a crash: what it counts from. Default sent"),
      after: realWait.optional().describe("For a crash: how much later, in real time"),
    })
    .superRefine(({ endpoint, kind, when, after, ...rest }, context) => {
      const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
      if (kind === "crash") {
        for (const [key, value] of Object.entries(rest))
          if (value !== undefined && !(key === "times" && value === 1))
            refuse(key, "doesn't go with a crash, which happens once");
        return;
      }
      if (endpoint === undefined) refuse("endpoint", "is required");
      if ((when ?? after) !== undefined) refuse(when ? "when" : "after", 'goes only with the kind "crash"');
      checkFault({ kind, ...rest }, context);
    });

const starting = orEmpty(
  z.strictObject({ env: environment.optional().describe("More variables, until the next start") }),
);

const status = field.choice(DELIVERY_STATUSES);

const assertions = {
  count: count.optional().describe("How many deliveries are selected"),
  status: status.optional(),
  attempts: count.optional().describe("Rungs spent"),
  received: count.optional().describe("Requests that reached the handler"),
  answer: z.string().optional().describe("The last attempt's status code or error code"),
  delivered_after: field.duration.optional().describe("From the event to its first 2xx"),
  signatures: count.optional().describe("Signatures on the last attempt"),
  before: other.optional().describe("It reached its handler before these did"),
  after: other.optional().describe("It reached its handler after these did"),
  refunded: field.orText(parseAmount, z.int().min(0)).optional().describe("Of the payment, with pending refunds"),
  effects: count.optional().describe("Times that the order was fulfilled"),
  state: z.string().min(1).optional().describe("The order's state, as the probe gives it"),
  forwarded: count.optional().describe("Times that a forwarding receiver's second system fulfilled it"),
};

const subscription = name.describe("A name given with `subscribe`");
const onSubscription = <T extends z.ZodRawShape>(more: T) =>
  orJust("subscription", z.strictObject({ subscription, ...more }));

const subscriptionActions = {
  subscribe: orJust("as", requests.newSubscription.extend({ as: name.describe("A name for later steps") })),
  renew: onSubscription({}),
  fail_renewal: onSubscription(requests.failedRenewal.shape),
  pay_subscription: onSubscription({}),
  change_subscription: onSubscription(requests.subscriptionChange.shape),
  cancel_subscription: onSubscription(requests.subscriptionCancel.shape),
  resume_subscription: onSubscription({}),
  expect_subscription: z
    .strictObject({
      subscription,
      status: field.choice(SUBSCRIPTION_STATUSES).optional(),
      price: name.optional().describe("The id of its first item's"),
      paid_invoices: count.optional(),
    })
    .refine((given) => Object.keys(given).length > 1, "asserts nothing; add status, price or paid_invoices"),
};

function actionsFor(gateway: GatewayTerms | undefined) {
  const own = gatewayFields(gateway);
  const typeOr = (word: string) =>
    gatewayFields(gateway && { ...gateway, eventTypes: [...gateway.eventTypes, word] }).loggedType;
  const event = typeOr(PAID).optional();
  const method = own.method.optional();
  const selectors = { ...anySelectors, event };
  const ending = {
    method,
    outcome: field.outcome.optional(),
    set: own.payloadValues.transform(parsedBy(typedValues(gateway))).optional(),
  };
  const expectation = z.strictObject({ ...selectors, ...assertions }).superRefine((given, context) => {
    const asserted = Object.keys(assertions).filter((key) => key in given);
    if (asserted.length === 0) context.addIssue(`asserts nothing; add one of: ${Object.keys(assertions).join(", ")}`);
    if (given.count === 0 && asserted.length > 1)
      context.addIssue("with count: 0 nothing is selected, so nothing else can be asserted");
  });

  return {
    add: orJust("name", endpointOf(own).extend({ name: field.endpointName })),
    update: z.strictObject({
      endpoint: name,
      name: field.endpointName.optional(),
      url: field.endpointUrl.optional(),
      events: own.eventTypes.optional(),
    }),
    give_url: name,
    disable: name,
    enable: name,
    remove: name,
    ping: name,
    rotate: orJust(
      "endpoint",
      z.strictObject({
        endpoint: name,
        secret: own.secret.optional(),
        back: flag.optional().describe("To its first secret"),
      }),
    ),
    receiver: z.strictObject({
      endpoint: name,
      secret: field.secret.optional().describe("A secret, or `current` for the endpoint's"),
      second_system: field.choice(["up", "down"]).optional(),
    }),
    fault: faultOf(event),
    clear_fault: name,
    api_fault: orJust(
      "kind",
      z
        .strictObject({ ...apiFaultFields, times: whole(faultFields.times), status: whole(faultFields.status) })
        .superRefine(checkFault),
    ),
    clear_api_fault: nothing,
    account: own.accountChanges.describe("Changes to the account's limits and states"),
    next_refund: field.choice(REFUND_ANSWERS).describe("What the processor answers to the next refund"),
    resolve_refund: orJust("status", resolution.extend({ payment: selectors.payment })),
    refund: orJust(
      "payment",
      z.strictObject({
        payment: name,
        amount: amount.optional().describe("Default: all that is left"),
        once_fulfilled: flag.optional().describe("Wait for its effect first, and don't refund if that doesn't come"),
      }),
    ),
    dispute: orJust("payment", z.strictObject({ payment: name, status: field.choice(DISPUTE_STATUSES).optional() })),
    return: orJust(
      "payment",
      z.strictObject({
        payment: name,
        as_paid: flag.optional().describe("With a paid order's parameters, whatever it is"),
      }),
    ),
    cancel: orJust("payment", z.strictObject({ payment: name })),
    pay: orEmpty(
      z.strictObject({
        ...order,
        ...ending,
        order: name.optional().describe("An earlier payment's name: pay its order again"),
        count: whole(z.int().min(1).max(LIMITS.paymentsPerStep)).optional(),
      }),
    ),
    create: orEmpty(z.strictObject({ ...order, method, expires_in: field.positiveDuration.optional() })),
    settle: orEmpty(orJust("payment", z.strictObject({ payment: selectors.payment, as: order.as, ...ending }))),
    resend: orEmpty(
      orJust(
        "endpoint",
        z.strictObject({
          ...selectors,
          status: status.optional(),
          new_id: flag.optional().describe("As a new event, with a new id"),
        }),
      ),
    ),
    ...subscriptionActions,
    subscriber: historySchema(own.loggedType, typeOr(ALL)).describe(
      "A new subscriber of the application lives this history, and is judged at its end",
    ),
    advance: field.span,
    next: nothing,
    drain: nothing,
    speed: field.orText(parseSpeed, field.speed),
    reset: nothing,
    exec: orJust(
      "run",
      z.strictObject({
        run: z.string().min(1),
        payment: selectors.payment.describe("Gives it HOOKLADDER_PAYMENT_ID and HOOKLADDER_EXTERNAL_ID"),
        wait_for: name.optional().describe("Then wait until this endpoint listens"),
      }),
    ),
    kill: nothing,
    stop: nothing,
    start: starting,
    restart: starting,
    break: nothing,
    repair: nothing,
    replay: orJust(
      "file",
      z.strictObject({
        file: z.string().min(1).describe("A captured request, counted from this file's folder"),
        endpoint: name.optional(),
        request: whole(z.int().min(1)).optional().describe("Which of a HAR file's"),
        copies: whole(z.int().min(1).max(LIMITS.duplicateCopies)).optional(),
        answer: whole(z.int().min(100).max(599))
          .optional()
          .describe("The status that it has to get. Default: an acknowledgement"),
        effects: count.optional().describe("Times that its order has been fulfilled afterwards"),
        external_id: z.string().optional().describe("Its order, for the probe. Default: as the body says"),
      }),
    ),
    heal: nothing,
    reconcile: orEmpty(
      z.strictObject({ after: realWait.optional().describe("Real time to let pass first, for work that comes late") }),
    ),
    check: z.string().trim().min(1).describe("A request or a shell command that has to succeed"),
    expect: expectation,
  };
}

const HURRIED = ["pay", "settle", "resend"];
const NOT_CALLS = [
  "replay",
  "heal",
  "reconcile",
  "expect",
  "expect_subscription",
  "subscriber",
  "exec",
  "receiver",
  "kill",
  "stop",
  "start",
  "restart",
  "break",
  "repair",
  "check",
];

function spelledOut(input: unknown, actions: object): unknown {
  if (typeof input !== "string") return input;
  if (Object.hasOwn(actions, input)) return { [input]: null };
  throw new Error(`"${input}" is not a step; ${spellingHint(input, Object.keys(actions))}`);
}

const stepOf = (actions: ReturnType<typeof actionsFor>) =>
  z.preprocess(
    parsedBy((input) => spelledOut(input, actions)),
    z
      .strictObject({
        ...actions,
        refused: name.describe("The code that this step has to be refused with"),
        wait: flag.describe("With false, the next step begins before the handler has answered"),
      })
      .partial()
      .superRefine(({ refused, wait, ...given }, context) => {
        const keys = Object.keys(given);
        if (keys.length !== 1)
          context.addIssue(`a step does one thing, and this has ${keys.join(" and ") || "none"}; start each with "- "`);
        if (refused && keys.some((key) => NOT_CALLS.includes(key)))
          context.addIssue("only a call to the simulator can be refused");
        if (wait === false && (refused || !keys.some((key) => HURRIED.includes(key))))
          context.addIssue(`wait: false goes only with a step that sends: ${HURRIED.join(", ")}`);
      }),
  );

function resolveAgo(text: string): string {
  const ago = /^(.+) ago$/i.exec(text.trim())?.[1];
  return ago ? isoTime(Date.now() - parseDuration(ago)) : text;
}

/** What a scenario asks of the gateway. Under one that doesn't fit, it is n/a. */
export const requirements = {
  gateway: name.optional().describe("The one gateway whose rules it was written for"),
  needs: z
    .array(field.choice(["retries", "rotation", "holding", "subscriptions"]))
    .optional()
    .describe("What the gateway has to do"),
};

/** Without a gateway, it takes what any gateway might. */
export function scenarioSchema(gateway?: GatewayTerms) {
  const steps = z
    .array(stepOf(actionsFor(gateway)))
    .min(1)
    .max(LIMITS.scenarioSteps);
  return z.strictObject({
    $schema: z.string().optional(),
    name: name.optional(),
    description: z.string().optional(),
    ...requirements,
    start: field
      .orText(resolveAgo, field.clockStart)
      .optional()
      .describe("Where the clock starts: 2026-12-25T02:00:00+07:00, or 10h ago"),
    endpoints: z.record(field.endpointName, orEmpty(endpointOf(gatewayFields(gateway)))).nullish(),
    pace: field.positiveDuration.optional().describe("How far the clock moves on after each pay or settle"),
    repeat: whole(z.int().min(1).max(LIMITS.scenarioRepeats))
      .optional()
      .describe("Play it this often, or until it fails"),
    steps,
    finally: steps.optional().describe("Steps that run however the scenario ends"),
  });
}

type ActionSchemas = ReturnType<typeof actionsFor>;
export type Actions = { [Name in keyof ActionSchemas]: z.output<ActionSchemas[Name]> };
export type Step = z.output<ReturnType<typeof stepOf>>;
export type EndpointSpec = z.output<ReturnType<typeof endpointOf>>;
export type Expectation = Actions["expect"];
export type Selection = Pick<Expectation, keyof typeof anySelectors | "event">;
export type ScenarioInput = Partial<Record<keyof ScenarioContents, unknown>> & { steps: (string | object)[] };
export type ScenarioContents = z.output<ReturnType<typeof scenarioSchema>>;

export const actionOf = (step: Step) =>
  Object.keys(step).find((key) => key !== "refused" && key !== "wait") as keyof Actions;
