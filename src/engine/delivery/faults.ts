// Faults happen on the way to the handler, and none costs real time.

import type { ValidFault } from "../../control/requests.ts";
import { setImmediate } from "../../shared/timers.ts";
import { activeFault, type EndpointRecord, type FaultEffect, type FaultRecord } from "../../store/endpoints.ts";
import { type Answer, noAnswer } from "../../transport/answer.ts";
import type { FailureCode } from "../../transport/failures.ts";
import type { Context } from "../context.ts";

type Done = (answers: Answer[]) => void;

const DEFAULT_STATUS = 503;
const DEFAULT_COPIES = 2;

function effectOf({ kind, status = DEFAULT_STATUS, copies = DEFAULT_COPIES, by = 0 }: ValidFault): FaultEffect {
  if (kind === "status") return { kind, status };
  if (kind === "duplicate") return { kind, copies };
  return kind === "delay" ? { kind, byMs: by } : { kind };
}

export function newFault(request: ValidFault, now: number): FaultRecord {
  const endsAt = request.for === undefined ? null : now + request.for;
  return { ...effectOf(request), startedAt: now, endsAt, timesLeft: request.times ?? null, event: request.event };
}

/** The fault that touches an attempt. It is counted at the start, so attempts in parallel can't overspend it. */
export function takeFault(
  endpoint: { fault: FaultRecord | null },
  now: number,
  mayDelay: boolean,
  eventType?: string,
): FaultRecord | null {
  const fault = activeFault(endpoint, now);
  if (!fault || (fault.kind === "delay" && !mayDelay) || (fault.event && fault.event !== eventType)) return null;
  if (fault.timesLeft !== null) fault.timesLeft--;
  return fault;
}

/** Stores a counted fault's new count, inside the caller's transaction. */
export function recordFaultUse({ store, clock }: Context, endpoint: EndpointRecord, fault: FaultRecord): void {
  if (fault.timesLeft === null || endpoint.fault !== fault) return;
  store.endpoints.save(endpoint);
  if (fault.timesLeft === 0) store.spans.endFault(endpoint.id, clock.now());
}

const stagedFailure = (code: FailureCode) =>
  noAnswer({ code, message: "Staged by the fault. The handler saw nothing." });

const stagedStatus = (status: number): Answer => ({
  status,
  body: "",
  truncated: false,
  location: null,
  error: null,
  durationMs: 0,
});

function lost(answer: Answer): Answer {
  const message = `The handler answered ${answer.status}, and the fault lost that answer.`;
  return answer.error ? answer : noAnswer({ code: "timeout", message }, answer.durationMs);
}

function sendCopies(copies: number, send: (done: Done) => void, done: Done): void {
  const sent = Array.from({ length: copies }, () => new Promise<Answer[]>(send));
  void Promise.all(sent).then((answers) => done(answers.flat()));
}

/** A delay sends nothing, so it never comes here. */
export function sendUnder(
  fault: Exclude<FaultEffect, { kind: "delay" }> | null,
  send: (done: Done) => void,
  done: Done,
): unknown {
  switch (fault?.kind) {
    case undefined:
      return send(done);
    case "lost_ack":
      return send((answers) => done(answers.map(lost)));
    case "duplicate":
      return sendCopies(fault.copies, send, done);
    case "status":
      return setImmediate(done, [stagedStatus(fault.status)]);
    case "refuse":
      return setImmediate(done, [stagedFailure("connection_refused")]);
    case "timeout":
      return setImmediate(done, [stagedFailure("timeout")]);
    default:
      return fault satisfies never;
  }
}
