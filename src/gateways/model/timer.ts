import { PAYMENT_KIND, type Timer } from "../../shared/objects.ts";
import type { Gateway } from "../gateway.ts";
import type { State, Write } from "./command.ts";
import { paymentIn, settlePayment } from "./settle.ts";

function expire(gateway: Gateway, id: string, state: State, now: number): Write[] {
  const fate = gateway.model.atExpiry?.(paymentIn(state, id));
  if (fate === "stays") return [];
  const settlement = { outcome: "expired", isAnotherTry: true, withoutEvents: fate === "expires untold" } as const;
  return settlePayment(gateway, id, settlement)(state, now).writes;
}

/** What a timer writes when it fires, at `now` on its own clock. An object's acts as of its due time, however late it is. */
export function onTimer(gateway: Gateway, { kind, objectId, name, dueAt }: Timer, state: State, now: number): Write[] {
  if (kind === PAYMENT_KIND) return expire(gateway, objectId, state, now);
  const object = state.object(kind, objectId);
  const owner = gateway.model.kinds?.find((each) => each.name === kind);
  return (object && owner?.onTimer?.(name, object, state, dueAt)) ?? [];
}
