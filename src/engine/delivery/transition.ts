// pending ──► retrying ──► exhausted     the ladder ran out
//    │           │
//    ├───────────┴───────► failed        the endpoint was removed, or its address is refused
//    └── any state ──────► delivered     a 2xx, also to a resend
import { PING_TYPE } from "../../gateways/kasera/rules.ts";
import type { Job, Progress } from "../../store/queue.ts";
import { type Answer, isSuccess } from "../../transport/answer.ts";

export interface FinishedAttempt {
  at: number;
  answers: Answer[];
  manual: boolean;
  endpointRemoved: boolean;
}

/** A ping has one attempt. */
export const gapsFor = (eventType: string, ladderMs: readonly number[]) => (eventType === PING_TYPE ? [] : ladderMs);

export function progressAfter(job: Job, attempt: FinishedAttempt, ladderMs: readonly number[]): Progress {
  const { at, answers, manual, endpointRemoved } = attempt;
  const rungsSpent = manual ? job.rungsSpent : job.rungsSpent + 1;
  const final = (state: Progress["state"]) => ({ state, rungsSpent, dueAt: null });

  if (answers.some(({ status }) => isSuccess(status))) return final("delivered");
  if (endpointRemoved && job.dueAt !== null) return final("failed");
  if (manual) return { state: job.state, rungsSpent, dueAt: job.dueAt };
  if (answers.some(({ error }) => error?.code === "address_refused")) return final("failed");
  const gap = gapsFor(job.eventType, ladderMs)[rungsSpent - 1];
  return gap === undefined ? final("exhausted") : { state: "retrying", rungsSpent, dueAt: at + gap };
}
