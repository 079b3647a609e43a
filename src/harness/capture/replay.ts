import { isUtf8 } from "node:buffer";
import type { Gateway } from "../../gateways/gateway.ts";
import { headerValue } from "../../gateways/signing/rules.ts";
import { badInput } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { parseTarget } from "../../shared/target.ts";
import { excerpt } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { withoutSecrets } from "../../transport/answer.ts";
import type { OutgoingRequest, TransportSettings } from "../../transport/connection.ts";
import { AFTER_ARRIVAL } from "../../transport/failures.ts";
import { requestFollowing } from "../../transport/redirects.ts";
import { transportSettings } from "../../transport/settings.ts";
import { whyNotLocal } from "../network/locality.ts";
import { describeAnswer, fatalErrorIn } from "../verdict/reply.ts";
import { type Capture, truncationOf } from "./capture.ts";

/** Those that belong to one connection, and not to the request. */
const HOP_HEADERS = [
  "host",
  "connection",
  "keep-alive",
  "content-length",
  "transfer-encoding",
  "expect",
  "te",
  "upgrade",
  "proxy-connection",
  "accept-encoding",
];
const KEPT_HEADERS = ["content-type", "user-agent"];

export interface Replaying {
  url: string;
  /** Without one, the request keeps its own signature. */
  secret?: string;
  copies: number;
  transport: TransportSettings;
  signal?: AbortSignal;
}

export interface Replayed {
  acknowledged: boolean;
  status: number | null;
  /** In words. */
  answer: string;
  duration_ms: number;
  isUnreachable: boolean;
}

const USUAL_DEADLINE_MS = 10 * SECOND_MS;

export const replayTransport = (
  gateway: Gateway | undefined,
  { deadline, allowRemote }: { deadline?: number; allowRemote?: boolean },
): TransportSettings => ({
  ...transportSettings({ deadline }, gateway?.delivery.deadlineMs ?? USUAL_DEADLINE_MS),
  whyNotFollow: allowRemote ? undefined : whyNotLocal,
});

const without = (headers: Record<string, string>, names: string[]) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name.toLowerCase())));

function signedAfresh({ signer }: Gateway, capture: Capture, secret: string, url: string): OutgoingRequest {
  if (!isUtf8(capture.body))
    throw badInput(
      "The captured body isn't UTF-8, so it can't be signed afresh. An editor may have saved it in another encoding.",
    );
  const request = { headers: capture.headers, body: capture.body.toString() };
  const outgoing = signer.sign(signer.eventIn(request), { secrets: [secret], timeMs: Date.now(), url });
  const fresh = without(
    outgoing.headers,
    KEPT_HEADERS.filter((name) => headerValue(capture.headers, name) !== undefined),
  );
  const [[before], [after = ""]] = [signer.digestsIn(request), signer.digestsIn(outgoing)];
  // A signature in the body is swapped in place, which keeps every other byte.
  const body =
    signer.traits.signatureFields.length > 0 && before && request.body.includes(before)
      ? request.body.replace(before, () => after)
      : outgoing.body;
  return {
    headers: {
      ...without(
        capture.headers,
        Object.keys(fresh).map((name) => name.toLowerCase()),
      ),
      ...fresh,
    },
    body,
  };
}

export function requireReplayable(capture: Capture): void {
  const truncation = truncationOf(capture);
  if (truncation) throw badInput(truncation, "invalid_capture");
  const [name] =
    Object.entries(capture.headers).find(
      ([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~\x80-\xff]/.test(value),
    ) ?? [];
  if (name !== undefined)
    throw badInput(
      `The captured header "${excerpt(name, 60)}" has a character that HTTP can't carry.`,
      "invalid_capture",
    );
}

/** The copies go at the same moment. */
export function replayCapture(
  gateway: Gateway | undefined,
  capture: Capture,
  { url, secret, copies, transport, signal }: Replaying,
): Promise<Replayed[]> {
  requireReplayable(capture);
  const target = parseTarget(url);
  const { headers, body } =
    gateway && secret !== undefined ? signedAfresh(gateway, capture, secret, target.bare) : capture;
  const request = {
    headers: without(headers, [...HOP_HEADERS, ...(target.authorization ? ["authorization"] : [])]),
    body,
  };
  const token =
    gateway && !gateway.signer.traits.formula ? gateway.signer.digestsIn({ headers, body: String(body) }) : [];
  const settings = { ...transport, redirects: gateway?.delivery.redirects, keptBytes: LIMITS.readAnswerBytes };

  async function sendOne(): Promise<Replayed> {
    const answer = withoutSecrets(await requestFollowing(target, request, settings, signal), [secret ?? "", ...token]);
    const acknowledged =
      (gateway?.delivery.acknowledges(answer) ?? isSuccess(answer.status)) && !fatalErrorIn(answer.body);
    const isUnreachable = answer.error !== null && !AFTER_ARRIVAL.includes(answer.error.code);
    return {
      acknowledged,
      status: answer.status,
      answer: describeAnswer(answer),
      duration_ms: answer.durationMs,
      isUnreachable,
    };
  }
  return Promise.all(Array.from({ length: copies }, sendOne));
}
