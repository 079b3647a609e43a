// pending ──► retrying ──► exhausted     the ladder ran out, or the answer allows no more
//    │           │
//    ├───────────┴───────► failed        the endpoint was removed, or its address is refused
//    └── any state ──────► delivered     an acknowledgement, also of a resend
import type { Mode } from "../../shared/vocabulary.ts";
import type { Job, Progress } from "../../store/queue.ts";
import type { Answer } from "../../transport/answer.ts";
import { type EngineSettings, gapsOf } from "../settings.ts";

export interface FinishedAttempt {
  at: number;
  answers: Answer[];
  manual: boolean;
  endpoint: { mode: Mode; removed: boolean };
}

export function progressAfter(job: Job, attempt: FinishedAttempt, settings: EngineSettings): Progress {
  const { gateway } = settings;
  const { at, answers, manual, endpoint } = attempt;
  const rungsSpent = manual ? job.rungsSpent : job.rungsSpent + 1;
  const final = (state: Progress["state"]) => ({ state, rungsSpent, dueAt: null });

  const keepsRetrying = gateway.delivery.goesOnAfterAck?.({ isResend: manual, isUnfinished: job.dueAt !== null });
  if (answers.some(gateway.delivery.acknowledges) && !keepsRetrying) return final("delivered");
  if (endpoint.removed && job.dueAt !== null) return final("failed");
  if (manual) return { state: job.state, rungsSpent, dueAt: job.dueAt };
  if (answers.some(({ error }) => error?.code === "address_refused")) return final("failed");
  const lastStatus = () => answers.at(-1)?.status ?? null;
  const gap = gapsOf(settings, job.isPing, { mode: endpoint.mode, lastStatus })[rungsSpent - 1];
  return gap === undefined ? final("exhausted") : { state: "retrying", rungsSpent, dueAt: at + gap };
}
