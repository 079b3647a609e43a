import type { Endpoint } from "../../control/responses.ts";
import { badInput } from "../../shared/errors.ts";
import { zonedTime } from "../../shared/time.ts";
import { EXIT } from "../exit-codes.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { answerLines } from "../output/answers.ts";
import { print } from "../output/print.ts";
import { table } from "../output/table.ts";

interface EndpointFlags extends RemoteFlags {
  secret?: string;
  events?: string;
  apiVersion?: string;
  name?: string;
  url?: string;
}

const endpointsOf = (flags: RemoteFlags) => clientOf(flags).endpoints;
const eventsOf = ({ events }: EndpointFlags) => events?.split(/[,\s]+/).filter(Boolean);
const described = ({ name, mode, url }: Endpoint) => `${name} (${mode}) → ${url ?? "no URL yet"}`;

export async function add(name: string, url: string | undefined, flags: EndpointFlags): Promise<void> {
  if (url && flags.events && (await clientOf(flags).gateway()).event_types.includes(url))
    throw badInput(`"${url}" is not a URL. Separate the types in --events with commas.`);
  if (url === undefined && /:\/\/|:\d+(?:\/|$)/.test(name))
    throw badInput("An endpoint's name comes before its URL, as in: hookladder endpoints add shop URL");
  const added = await endpointsOf(flags).add({
    name,
    url,
    mode: flags.mode,
    secret: flags.secret,
    events: eventsOf(flags),
    api_version: flags.apiVersion,
  });
  if (added.warning) console.error(added.warning);
  print(flags, added, () => [`Added ${described(added)}`, ...(flags.secret ? [] : [`  secret: ${added.secret}`])]);
}

export async function list(flags: RemoteFlags): Promise<void> {
  const page = await endpointsOf(flags).list({ mode: flags.mode });
  const { event_types } = await clientOf(flags).gateway();
  const rows = page.data
    .toReversed()
    .map(({ name, mode, enabled, url, events, id }) => [
      name,
      mode,
      enabled ? "enabled" : "disabled",
      url ?? "(none)",
      event_types.every((type) => events.includes(type)) ? "all" : events.join(","),
      id,
    ]);
  print(flags, page, () =>
    rows.length > 0
      ? table(["NAME", "MODE", "STATE", "URL", "EVENTS", "ID"], rows)
      : "No endpoints. Add one: hookladder endpoints add NAME URL",
  );
}

export async function update(endpoint: string, flags: EndpointFlags): Promise<void> {
  const { name, url, mode } = flags;
  if ((name ?? url ?? flags.events) === undefined) throw badInput("Say what to change with --name, --url or --events.");
  const updated = await endpointsOf(flags).update(endpoint, { name, url, events: eventsOf(flags) }, { mode });
  print(flags, updated, () => `Updated ${described(updated)}`);
}

export async function disable(endpoint: string, flags: RemoteFlags): Promise<void> {
  const updated = await endpointsOf(flags).disable(endpoint, { mode: flags.mode });
  print(flags, updated, () => `Disabled ${updated.name}. Its events are held until it is enabled.`);
}

export async function enable(endpoint: string, flags: RemoteFlags): Promise<void> {
  const updated = await endpointsOf(flags).enable(endpoint, { mode: flags.mode });
  print(flags, updated, () => `Enabled ${updated.name}. What is overdue goes now.`);
}

export async function rotate(endpoint: string, flags: EndpointFlags): Promise<void> {
  const rotated = await endpointsOf(flags).rotate(endpoint, { mode: flags.mode, secret: flags.secret });
  if (rotated.warning) console.error(rotated.warning);
  const [graceEnd, zone] = [rotated.previous_secret_expires_at, await zoneOf(flags)];
  print(flags, rotated, () => [
    flags.secret ? "Rotated to the secret that you gave." : `New secret: ${rotated.secret}`,
    graceEnd ? `The old one also signs until ${zonedTime(graceEnd, zone)}.` : "The old one no longer signs.",
  ]);
}

export async function secret(endpoint: string, flags: RemoteFlags): Promise<void> {
  const found = await endpointsOf(flags).secret(endpoint, { mode: flags.mode });
  print(flags, found, () => found.secret);
}

export async function ping(endpoint: string, flags: RemoteFlags): Promise<void> {
  const delivery = await endpointsOf(flags).ping(endpoint, { mode: flags.mode });
  print(flags, delivery, () => [`${delivery.event_type} ${delivery.event_id}`, ...answerLines([delivery])]);
  if (delivery.status !== "delivered") process.exitCode = EXIT.checkFailed;
}

export async function remove(endpoint: string, flags: RemoteFlags): Promise<void> {
  const removed = await endpointsOf(flags).remove(endpoint, { mode: flags.mode });
  print(flags, removed, () => `Removed ${described(removed)}`);
}
