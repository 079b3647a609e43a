import type { Delivery, DeliveryDetail } from "../../control/responses.ts";
import { timeline } from "../../control/timeline.ts";
import { counted } from "../../shared/text.ts";
import { formatSpan, spanBetween } from "../../shared/time.ts";
import { fatalErrorIn } from "../verdict/reply.ts";
import { arrivalOrder, reachedHandler } from "./arrivals.ts";
import type { Judgement } from "./result.ts";
import type { Expectation } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

type Comparison = [key: string, expected: string | number | undefined, actual: string | number];

const IN_WORDS: Record<string, (actual: string | number) => string> = {
  status: (status) => `The delivery is ${status}`,
  attempts: (count) => `It had ${counted(Number(count), "attempt")}`,
  received: (count) => `The handler got ${counted(Number(count), "request")}`,
  answer: (answer) => `The last answer was ${answer}`,
  delivered_after: (span) => (span === "never" ? "It was never delivered" : `It was delivered after ${span}`),
  signatures: (count) => `The number of signatures was ${count}`,
  refunded: (amount) => `The refunded amount is ${amount}`,
  arrival: (order) => `Its arrival was ${order}`,
};

async function comparisons(play: ScenarioState, delivery: DeliveryDetail, wanted: Expectation): Promise<Comparison[]> {
  const { attempts, created_at } = delivery;
  const last = attempts.at(-1);
  const success = attempts.find(({ acknowledged }) => acknowledged);
  const request = last && { headers: last.request_headers, body: last.request_body ?? delivery.body };
  const order = async (key: "before" | "after"): Promise<Comparison> =>
    wanted[key] ? ["arrival", key, await arrivalOrder(play, delivery, wanted, key)] : [key, undefined, ""];
  const refunded = async () =>
    wanted.refunded !== undefined && delivery.payment_id
      ? (await play.sim.payments.get(delivery.payment_id)).refunded
      : "no payment";
  return [
    ["status", wanted.status, delivery.status],
    ["attempts", wanted.attempts, delivery.attempt_count],
    ["received", wanted.received, attempts.filter(reachedHandler).length],
    ["answer", wanted.answer, String(last?.error?.code ?? last?.status_code ?? "no attempt")],
    [
      "delivered_after",
      wanted.delivered_after === undefined ? undefined : formatSpan(wanted.delivered_after),
      success ? spanBetween(created_at, success.at) : "never",
    ],
    ["signatures", wanted.signatures, request ? play.gateway.signer.countSignatures(request) : "no attempt"],
    ["refunded", wanted.refunded, await refunded()],
    await order("before"),
    await order("after"),
  ];
}

export function timelineOf({ gateway }: ScenarioState, delivery: DeliveryDetail): string[] {
  const { event_type, external_id, endpoint_name, status } = delivery;
  return [
    `${event_type}${external_id ? ` of ${external_id}` : ""} to ${endpoint_name ?? "no endpoint"}: ${status}`,
    ...timeline(delivery, gateway.timeZone),
  ];
}

/** Judges all that the delivery log can show. */
export async function judgeLog(play: ScenarioState, selected: Delivery[], wanted: Expectation): Promise<Judgement> {
  if (wanted.count === undefined ? selected.length === 0 : selected.length !== wanted.count) {
    const expected = wanted.count ?? "at least 1";
    const [first] = selected;
    const shown = first && timelineOf(play, await play.sim.deliveries.get(first.id));
    const message = `It selects ${counted(selected.length, "delivery", "deliveries")}; expected ${expected}.`;
    return { verdict: "fail", message, expected, actual: selected.length, timeline: shown };
  }
  for (const { id } of selected) {
    const delivery = await play.sim.deliveries.get(id);
    const fatal = delivery.attempts
      .map(({ acknowledged, response_body }) => acknowledged && fatalErrorIn(response_body))
      .find(Boolean);
    if (fatal)
      return {
        verdict: "fail",
        harm: "lost",
        message: `The handler answered 2xx with a fatal error, so the event is lost: ${fatal}`,
        timeline: timelineOf(play, delivery),
      };
    const wrong = (await comparisons(play, delivery, wanted)).filter(
      ([, expected, actual]) => expected !== undefined && expected !== actual,
    );
    if (!wrong[0]) continue;
    const message = wrong
      .map(([key, expected, actual]) => `${IN_WORDS[key]?.(actual)}, where the line expects ${expected}.`)
      .join(" ");
    const isRefused = wanted.status === "delivered" && delivery.attempts.some(reachedHandler);
    const lacksSecret = play.endpoints.some(
      ({ id, builtIn, wasGivenSecret }) => id === delivery.endpoint_id && !builtIn && !wasGivenSecret,
    );
    const hint =
      lacksSecret && delivery.status !== "delivered"
        ? " This handler's secret wasn't given, so a random one signed; see --secret."
        : "";
    return {
      verdict: "fail",
      harm: isRefused && delivery.status !== "delivered" ? "refused" : undefined,
      message: message + hint,
      expected: wrong[0][1],
      actual: wrong[0][2],
      timeline: timelineOf(play, delivery),
    };
  }
  return { verdict: "pass" };
}
