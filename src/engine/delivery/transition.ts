// pending ──► retrying ──► exhausted     the ladder ran out
//    │           │
//    ├───────────┴───────► failed        the endpoint was removed, or its address is refused
//    └── any state ──────► delivered     an acknowledgement, also of a resend

import type { Job, Progress } from "../../store/queue.ts";
import { gapsFor } from "../../store/queue.ts";
import type { Answer } from "../../transport/answer.ts";
import type { EngineSettings } from "../settings.ts";

export interface FinishedAttempt {
  at: number;
  answers: Answer[];
  manual: boolean;
  endpointRemoved: boolean;
}

export function progressAfter(job: Job, attempt: FinishedAttempt, { gateway, ladderMs }: EngineSettings): Progress {
  const { at, answers, manual, endpointRemoved } = attempt;
  const rungsSpent = manual ? job.rungsSpent : job.rungsSpent + 1;
  const final = (state: Progress["state"]) => ({ state, rungsSpent, dueAt: null });

  if (answers.some(gateway.acknowledges)) return final("delivered");
  if (endpointRemoved && job.dueAt !== null) return final("failed");
  if (manual) return { state: job.state, rungsSpent, dueAt: job.dueAt };
  if (answers.some(({ error }) => error?.code === "address_refused")) return final("failed");
  const gap = gapsFor(job.isPing, ladderMs)[rungsSpent - 1];
  return gap === undefined ? final("exhausted") : { state: "retrying", rungsSpent, dueAt: at + gap };
}
