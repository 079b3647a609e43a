// New forms of an endpoint, which count for nothing until they are saved.
import { randomBytes } from "node:crypto";
import type { EndpointChanges, NewEndpoint } from "../../control/requests.ts";
import { invalidField } from "../../shared/errors.ts";
import { MASKED_CREDENTIAL, withCredentialOf } from "../../shared/target.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { checkUrl } from "./rules.ts";

export const NO_GRACE = { previousSecret: null, previousSecretExpiresAt: null };

export function blankEndpoint(id: number, mode: Mode, name: string, secret: string): EndpointRecord {
  const publicId = `ep_${randomBytes(8).toString("hex")}`;
  const settings = { url: null, enabled: true, removed: false, events: null, apiVersion: null };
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
  const wholeUrl = url && withCredentialOf(endpoint.url, url);
  if (url && !wholeUrl) throw invalidField("url", MASKED_CREDENTIAL);
  if (wholeUrl) checkUrl(wholeUrl, strictUrls);
  return {
    ...endpoint,
    name: name ?? endpoint.name,
    url: wholeUrl ?? endpoint.url,
    enabled: enabled ?? endpoint.enabled,
    events: events ? [...new Set(events)] : endpoint.events,
  };
}

/** Applies only what has been edited or taken out of the config, so a restart undoes no rotation, renaming or disable. */
export function asConfigured(
  stored: EndpointRecord,
  { name, url, secret, events, enabled, api_version }: EndpointChanges & Pick<NewEndpoint, "secret" | "api_version">,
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
    apiVersion: api_version ?? null,
    configured: { name, secret: secret ?? before.secret, events, enabled },
  };
  if (!secret || secret === before.secret) return draft;
  return { ...draft, secret, secretWasGiven: true, ...(secret !== stored.secret && NO_GRACE) };
}
