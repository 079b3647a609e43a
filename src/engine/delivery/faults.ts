// Faults happen on the way to the handler, and none costs real time.

import type { ValidFault } from "../../control/requests.ts";
import { setImmediate } from "../../shared/timers.ts";
import type { EndpointRecord, FaultRecord } from "../../store/endpoints.ts";
import { activeFault } from "../../store/endpoints.ts";
import { type Answer, noAnswer } from "../../transport/answer.ts";
import type { Context } from "../context.ts";

type Done = (answers: Answer[]) => void;

const DEFAULT_STATUS = 503;
const DEFAULT_COPIES = 2;

export function newFault(request: ValidFault, now: number): FaultRecord {
  const { kind, status = DEFAULT_STATUS, copies = DEFAULT_COPIES } = request;
  return {
    kind,
    startedAt: now,
    endsAt: request.for === undefined ? null : now + request.for,
    timesLeft: request.times ?? null,
    status: kind === "status" ? status : undefined,
    copies: kind === "duplicate" ? copies : undefined,
    byMs: request.by,
  };
}

/** The fault that touches an attempt. It is counted at the start, so attempts in parallel can't overspend it. */
export function takeFault(endpoint: EndpointRecord, now: number, mayDelay: boolean): FaultRecord | null {
  const fault = activeFault(endpoint, now);
  if (!fault || (fault.kind === "delay" && !mayDelay)) return null;
  if (fault.timesLeft !== null) fault.timesLeft--;
  return fault;
}

/** Stores a counted fault's new count, inside the caller's transaction. */
export function recordFaultUse({ store, clock }: Context, endpoint: EndpointRecord, fault: FaultRecord): void {
  if (fault.timesLeft === null || endpoint.fault !== fault) return;
  store.endpoints.save(endpoint);
  if (fault.timesLeft === 0) store.spans.endFault(endpoint.id, clock.now());
}

function staged({ kind, status }: FaultRecord): Answer {
  if (status !== undefined) return { status, body: "", truncated: false, location: null, error: null, durationMs: 0 };
  const code = kind === "refuse" ? "connection_refused" : "timeout";
  return noAnswer({ code, message: "Staged by the fault. The handler saw nothing." });
}

function lost(answer: Answer): Answer {
  const message = `The handler answered ${answer.status}, and the fault lost that answer.`;
  return answer.error ? answer : noAnswer({ code: "timeout", message }, answer.durationMs);
}

function sendCopies(copies: number, send: (done: Done) => void, done: Done): void {
  const sent = Array.from({ length: copies }, () => new Promise<Answer[]>(send));
  void Promise.all(sent).then((answers) => done(answers.flat()));
}

export function sendUnder(fault: FaultRecord | null, send: (done: Done) => void, done: Done): void {
  if (!fault) send(done);
  else if (fault.kind === "lost_ack") send((answers) => done(answers.map(lost)));
  else if (fault.copies !== undefined) sendCopies(fault.copies, send, done);
  else setImmediate(done, [staged(fault)]);
}
