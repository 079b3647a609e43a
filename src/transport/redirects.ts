import { parseTarget, type Target } from "../shared/target.ts";
import { type Answer, noAnswer } from "./answer.ts";
import type { OutgoingRequest, TransportSettings } from "./connection.ts";
import { requestOnce } from "./request.ts";

function nextHop(from: Target, { status, location }: Answer, statuses: readonly number[]): Target | undefined {
  if (location === null || !statuses.includes(status ?? 0)) return undefined;
  try {
    return parseTarget(new URL(location, from.bare).href);
  } catch {
    return undefined;
  }
}

/**
 * Sends the same request on, for as long as it is redirected. Each hop makes a connection of its own, which applies the
 * address rules again. The last answer's `location` says where it ended.
 */
export async function followRedirects(
  first: { target: Target; answer: Answer },
  settings: TransportSettings,
  send: (target: Target) => Promise<Answer>,
): Promise<Answer> {
  const { statuses = [], mostHops = 0 } = settings.redirects ?? {};
  let { target, answer } = first;
  for (let hops = 0; hops < mostHops; hops++) {
    const next = nextHop(target, answer, statuses);
    if (!next) break;
    const refusal = await settings.whyNotFollow?.(next.bare);
    const last = refusal ? noAnswer({ code: "address_refused", message: refusal }) : await send(next);
    answer = { ...last, location: last.location ?? next.shown, durationMs: answer.durationMs + last.durationMs };
    target = next;
  }
  return answer;
}

export async function requestFollowing(
  target: Target,
  request: OutgoingRequest,
  settings: TransportSettings,
  signal?: AbortSignal,
): Promise<Answer> {
  const sendTo = (to: Target) => requestOnce(to, request, settings, signal);
  return followRedirects({ target, answer: await sendTo(target) }, settings, sendTo);
}
