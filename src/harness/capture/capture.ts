import { badInput } from "../../shared/errors.ts";
import { parsedOrUndefined, withinLimits } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";

/** A request as somebody recorded it. */
export interface Capture {
  /** Whole where the capture says, and otherwise our guess from its Host. */
  url: string;
  headers: Record<string, string>;
  body: Buffer;
  /** Set when the body is shorter than the capture says that it was. */
  shortfall?: string;
}

export const unreadable = (cause: string) => badInput(cause, "invalid_capture");

/** A header that comes twice is joined, as a server joins it. Those of HTTP/2 that begin with a colon are no headers. */
export function captureOf(
  url: string,
  pairs: [name: string, value: string][],
  body: Buffer,
  shortfall?: string,
): Capture {
  if (body.length > LIMITS.requestBytes) throw unreadable(`its body is over the limit of ${LIMITS.requestBytes} bytes`);
  withinLimits(parsedOrUndefined(body.toString()), "The capture's body", Infinity);
  const byName = new Map<string, [string, string]>();
  for (const [name, value] of pairs.filter(([name]) => !name.startsWith(":"))) {
    const earlier = byName.get(name.toLowerCase());
    byName.set(name.toLowerCase(), earlier ? [earlier[0], `${earlier[1]}, ${value}`] : [name, value]);
  }
  const length = Number(byName.get("content-length")?.[1]);
  const missing =
    body.length < length ? `Content-Length says ${length} bytes, and the body has ${body.length}` : undefined;
  return {
    url: URL.canParse(url) ? url : "http://localhost/",
    headers: Object.fromEntries(byName.values()),
    body,
    shortfall: shortfall ?? missing,
  };
}

/** A body that was only written again more tightly is short too, but whole. */
export const truncationOf = ({ shortfall, body }: Capture) =>
  shortfall && parsedOrUndefined(body.toString()) === undefined ? `The body is truncated: ${shortfall}.` : undefined;
