// One attempt in three steps: prepare, send, record. Only the middle one touches the network.
import type { Secrets, SignedRequest } from "../../gateways/signing/request.ts";
import { backdatedMs } from "../../gateways/signing/signer.ts";
import { MASK } from "../../shared/mask.ts";
import type { Target } from "../../shared/target.ts";

import type { AttemptRecord } from "../../store/attempts.ts";
import { type EndpointRecord, type FaultRecord, graceEnd } from "../../store/endpoints.ts";
import type { Job } from "../../store/queue.ts";
import { type Answer, withoutSecrets } from "../../transport/answer.ts";
import type { Sender } from "../../transport/sender.ts";
import type { Context } from "../context.ts";
import { progressAfter } from "./transition.ts";

interface Start {
  at: number;
  manual: boolean;
  fault: FaultRecord | null;
}

export interface PreparedAttempt extends Omit<AttemptRecord, "number" | "rung" | "answer"> {
  job: Job;
  request: SignedRequest;
  secrets: Secrets;
}

function secretsInForce(endpoint: EndpointRecord, now: number): Secrets {
  const { secret, previousSecret } = endpoint;
  return previousSecret !== null && graceEnd(endpoint, now) !== null ? [secret, previousSecret] : [secret];
}

export function prepare(
  { settings }: Context,
  endpoint: EndpointRecord,
  target: Target,
  job: Job,
  start: Start,
): PreparedAttempt {
  const { at, manual } = start;
  const fault = start.fault?.kind ?? (!manual && job.delayedRung === job.rungsSpent + 1 ? "delay" : null);
  const rungsLeft = settings.spacesRetries && !manual ? settings.ladderMs.length - job.rungsSpent : 0;
  const { signer } = settings.gateway;
  const timeMs = settings.signatureTime === "wall" ? backdatedMs(signer, settings.wallNow(), rungsLeft) : at;
  const secrets = secretsInForce(endpoint, at);
  const request = signer.sign(job.event, { secrets, timeMs, url: target.bare });
  const logged = request.masked ?? request;
  const headers = target.authorization ? { ...logged.headers, Authorization: `Basic ${MASK}` } : logged.headers;
  const body = logged.body === job.event.body ? null : logged.body;
  return { job, manual, at, url: target.shown, headers, body, signed: request.signed, fault, request, secrets };
}

const wasStale = (answer: Answer) => answer.error?.code === "stale_connection";

/** Gives an answer for every request that was sent. `isLive` turns false when the attempt has been discarded. */
export function send(
  sender: Sender,
  { request }: PreparedAttempt,
  isLive: () => boolean,
  done: (answers: Answer[]) => void,
): void {
  sender.send(request, (answer) => {
    if (wasStale(answer) && isLive()) sender.send(request, (second) => done([answer, second]));
    else done([answer]);
  });
}

export interface Recorded {
  dueAt: number | null;
  logged: AttemptRecord[];
}

export function putOff({ store }: Context, job: Job, dueAt: number): Recorded {
  store.queue.putOff(job.id, dueAt);
  return { dueAt, logged: [] };
}

/** Logs the requests and the delivery's progress, inside the caller's transaction. */
export function record(
  { store, settings }: Context,
  endpoint: EndpointRecord,
  attempt: PreparedAttempt,
  answers: Answer[],
): Recorded {
  const { job, manual, at, url, headers, body, signed, fault } = attempt;
  const progress = progressAfter(job, { at, answers, manual, endpoint }, settings);
  const logged: AttemptRecord[] = [];
  if (store.queue.setProgress(job.id, progress, job.requestsLogged + answers.length)) {
    for (const answer of answers) {
      const number = job.requestsLogged + logged.length + 1;
      const rung = manual || wasStale(answer) ? null : progress.rungsSpent;
      const entry = {
        number,
        rung,
        manual,
        at,
        url,
        headers,
        body,
        signed,
        fault,
        answer: withoutSecrets(answer, attempt.secrets),
      };
      store.attempts.insert(job.id, entry);
      logged.push(entry);
    }
  }
  return { dueAt: progress.dueAt, logged };
}
