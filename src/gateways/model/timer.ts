import { PAYMENT_KIND, type Timer } from "../../shared/objects.ts";
import type { Gateway } from "../gateway.ts";
import type { State, Write } from "./command.ts";
import { settlePayment } from "./settle.ts";

/** What a timer writes when it fires, at `now` on its own clock. An object's acts as of its due time, however late it is. */
export function onTimer(gateway: Gateway, { kind, objectId, name, dueAt }: Timer, state: State, now: number): Write[] {
  if (kind === PAYMENT_KIND) return settlePayment(gateway, objectId, { outcome: "expired" })(state, now).writes;
  const object = state.object(kind, objectId);
  const owner = gateway.model.kinds?.find((each) => each.name === kind);
  return (object && owner?.onTimer?.(name, object, state, dueAt)) ?? [];
}
