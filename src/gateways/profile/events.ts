// A profile's events: their types, their bodies, and where things are in them.

import type { ValueKind } from "../../shared/input/scalars.ts";
import { entriesBelow, isTree, mapLeaves, type Tree, valueAt } from "../../shared/paths.ts";
import { isoTime } from "../../shared/time.ts";
import { type Mode, OUTCOMES } from "../../shared/vocabulary.ts";
import type { GatewayEvent } from "../event.ts";
import type { Gateway, PayloadShape } from "../gateway.ts";
import { asText } from "../signing/formats.ts";
import { type SigningRules, timestampOf } from "../signing/rules.ts";
import { fill, parseTemplate, placeholdersOf, soleName, uses } from "../signing/template.ts";
import type { Profile, ProfileEvent } from "./schema.ts";

const EVENT_OF = { succeeded: "paid", expired: "expired", failed: "failed" } as const;
const TYPE_KEYS = ["type", "event", "event_type"];

type Name = keyof Profile["events"];

const isLiteral = (value: unknown): value is string =>
  typeof value === "string" && placeholdersOf(parseTemplate(value)).length === 0;

const templatesIn = (body: Tree): SigningRules["bodyValues"] =>
  entriesBelow(body).flatMap(([path, value]) =>
    typeof value === "string" && !isLiteral(value) ? [[path.join("."), parseTemplate(value)] as const] : [],
  );

export const bodyValuesOf = ({ events }: Profile) => Object.values(events).flatMap(({ body }) => templatesIn(body));

/** An event's `type`; else what its body calls it, if that tells it from the others; else one of ours. */
function typeOf({ events }: Profile, name: Name): string {
  const inBody = ({ type, body }: ProfileEvent) =>
    type ??
    TYPE_KEYS.map((key) => body[key])
      .filter(isLiteral)
      .find((text) => /^[\w.:/-]{1,100}$/.test(text));
  const own = events[name] && inBody(events[name]);
  const isShared = Object.values(events).filter((other) => inBody(other) === own).length > 1;
  return events[name]?.type ?? (own && !isShared ? own : name === "ping" ? "test.ping" : `payment.${name}`);
}

function kindOf(value: unknown, { signature }: Profile): ValueKind {
  const name = typeof value === "string" ? soleName(parseTemplate(value)) : undefined;
  if (isTree(value)) return "object";
  if (name === "amount") return "amount";
  if (name === "livemode" || typeof value === "boolean") return "boolean";
  return typeof value === "number" || (name === "timestamp" && signature.timestamp_format !== "iso")
    ? "number"
    : "text";
}

function shapeOf(profile: Profile): PayloadShape {
  const { ping, ...outcomes } = profile.events;
  const { paid, ...unpaid } = outcomes;
  const leaves = entriesBelow(paid.body).map(([path, value]) => [path.join("."), value] as const);
  const typePath = leaves.find(
    ([path, value]) => value === "{type}" || (value === typeOf(profile, "paid") && !path.includes(".")),
  )?.[0];
  const meansPaid = ([path, value]: (typeof leaves)[number]) =>
    !isTree(value) &&
    path !== typePath &&
    (/(?:status|state)$/i.test(path) ||
      Object.values(unpaid).some(
        ({ body }) => valueAt(body, path) !== value && (isLiteral(value) || typeof value !== "string"),
      ));
  const entries = Object.values(outcomes)
    .reverse()
    .flatMap(({ body }) => entriesBelow(body));
  return {
    paths: Object.fromEntries(entries.map(([path, value]) => [path.join("."), kindOf(value, profile)])),
    idPath: templatesIn(paid.body).find(([, value]) => soleName(value) === "id")?.[0],
    typePath,
    amountPaths: templatesIn(paid.body)
      .filter(([, value]) => uses(value, "amount"))
      .map(([path]) => path),
    orderPaths: templatesIn(paid.body)
      .filter(([, value]) => uses(value, "external_id", "payment_id"))
      .map(([path]) => path),
    statusPaths: leaves.filter(meansPaid).map(([path]) => path),
  };
}

/** Parses a body's templates once, and gives what fills them. A placeholder that stands alone keeps its type. */
function bodyMaker({ body }: ProfileEvent): (values: Tree) => Tree {
  const templates = new Map(
    entriesBelow(body).flatMap(([, value]) =>
      typeof value === "string" ? [[value, parseTemplate(value)] as const] : [],
    ),
  );
  return (values) =>
    mapLeaves(body, (leaf) => {
      const template = typeof leaf === "string" && templates.get(leaf);
      if (!template) return leaf;
      const sole = soleName(template);
      return sole ? values[sole] : fill(template, ({ name }) => asText(values[name]));
    }) as Tree;
}

export function eventsOf(
  profile: Profile,
  ids: Gateway["ids"],
): Pick<Gateway, "eventTypes" | "model" | "ping" | "shape"> {
  function maker(name: Name) {
    const event = profile.events[name];
    if (!event) return undefined;
    const [type, makeBody] = [typeOf(profile, name), bodyMaker(event)];
    const make = (mode: Mode, at: number, more: Tree = {}, id = ids.event.make()): GatewayEvent => {
      const values = { type, livemode: mode === "live", time: isoTime(at), ...more };
      const timestamp = timestampOf(profile.signature.timestamp_format, at);
      return { id, type, payload: makeBody({ ...values, id, timestamp }), context: JSON.stringify(values) };
    };
    return { type, make };
  }
  const makers = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, maker(EVENT_OF[outcome])]));
  const ping = maker("ping");
  const succeeded = typeOf(profile, "paid");
  return {
    eventTypes: [succeeded, ...[makers.expired, makers.failed].flatMap((each) => each?.type ?? [])],
    model: {
      outcomeTypes: { succeeded, expired: makers.expired?.type, failed: makers.failed?.type },
      events({ publicId, externalId, amount, currency, mode }, outcome, at, id) {
        // A real sender always has the merchant's reference, so a payment that was made without one stands for itself.
        const values = { payment_id: publicId, external_id: externalId ?? publicId, amount, currency };
        const event = makers[outcome]?.make(mode, at, values, id);
        return event ? [event] : [];
      },
    },
    ping: ping && { type: ping.type, event: ping.make },
    shape: shapeOf(profile),
  };
}
