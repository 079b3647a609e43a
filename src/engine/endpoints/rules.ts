import { conflict, invalidField } from "../../shared/errors.ts";
import { parseTarget } from "../../shared/target.ts";
import { type EndpointRecord, isRecipient } from "../../store/endpoints.ts";
import { addressRefusal } from "../../transport/addresses.ts";

export function checkUrl(url: string, strict: boolean): void {
  const { origin, hostname } = parseTarget(url);
  if (strict && !origin.startsWith("https:")) {
    throw invalidField("url", "must be https, which strict URLs require", "url_not_https");
  }
  const refusal = addressRefusal(hostname, strict);
  if (refusal) throw invalidField("url", refusal.cause, refusal.code);
}

/** Refuses an endpoint that can't stand beside the others of its mode. */
export function checkFits(endpoint: EndpointRecord, all: EndpointRecord[], limit: number): void {
  const { id, mode, name } = endpoint;
  const others = all.filter((other) => other.mode === mode && other.id !== id && !other.removed);
  if (others.some((other) => other.name === name)) {
    throw conflict("endpoint_name_taken", `There is already an endpoint named "${name}" in ${mode} mode.`);
  }
  const counted = others.filter((other) => !isRecipient(other));
  if (counted.length >= limit && !isRecipient(endpoint)) {
    const names = counted.map((other) => other.name).join(", ");
    const message = `Can't add "${name}": ${mode} mode already has its ${limit} endpoints (${names}), and disabled ones count. Remove one first.`;
    throw conflict("endpoint_limit", message);
  }
}

export function sharedSecretWarning({ mode, name, secret }: EndpointRecord, all: EndpointRecord[]): string | undefined {
  const other = all.find((each) => each.mode !== mode && each.secret === secret && !isRecipient(each));
  return (
    other &&
    `The ${mode} endpoint "${name}" and the ${other.mode} endpoint "${other.name}" have the same secret. At the gateway, a test secret never verifies a live event, so give each its own.`
  );
}
