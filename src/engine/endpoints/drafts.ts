// New forms of an endpoint, which count for nothing until they are saved.
import { randomBytes } from "node:crypto";
import type { EndpointChanges } from "../../control/requests.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { checkUrl } from "./rules.ts";

export const NO_GRACE = { previousSecret: null, previousSecretExpiresAt: null };

export function blankEndpoint(id: number, mode: Mode, name: string, secret: string): EndpointRecord {
  const publicId = `ep_${randomBytes(8).toString("hex")}`;
  const settings = { url: null, enabled: true, removed: false, events: null };
  return {
    id,
    publicId,
    mode,
    name,
    ...settings,
    secret,
    secretWasGiven: false,
    ...NO_GRACE,
    configured: {},
    fault: null,
  };
}

export function changed(
  endpoint: EndpointRecord,
  { name, url, enabled, events }: EndpointChanges,
  strictUrls: boolean,
): EndpointRecord {
  if (url !== undefined) checkUrl(url, strictUrls);
  return {
    ...endpoint,
    name: name ?? endpoint.name,
    url: url ?? endpoint.url,
    enabled: enabled ?? endpoint.enabled,
    events: events ? [...new Set(events)] : endpoint.events,
  };
}

/** Applies only what has been edited or taken out of the config, so a restart undoes neither a rotation nor a disable. */
export function asConfigured(
  stored: EndpointRecord,
  { url, secret, events, enabled }: EndpointChanges & { secret?: string },
  strictUrls: boolean,
): EndpointRecord {
  const before = stored.configured;
  const isEventsEdit = String(events) !== String(before.events);
  const edits = {
    url,
    events: isEventsEdit ? events : undefined,
    enabled: enabled === before.enabled ? undefined : (enabled ?? true),
  };
  const draft = {
    ...changed(stored, edits, strictUrls),
    ...(isEventsEdit && !events && { events: null }),
    configured: { secret: secret ?? before.secret, events, enabled },
  };
  if (!secret || secret === before.secret) return draft;
  return { ...draft, secret, secretWasGiven: true, ...(secret !== stored.secret && NO_GRACE) };
}
