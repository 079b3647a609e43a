import type { ValidFault } from "../../control/requests.ts";
import type { ApiFault } from "../../control/responses.ts";
import { isoOrNull } from "../../control/views.ts";
import { badInput } from "../../shared/errors.ts";
import { isoTime } from "../../shared/time.ts";
import { activeFault, type FaultRecord } from "../../store/endpoints.ts";
import type { Context } from "../context.ts";
import { newFault, takeFault } from "../delivery/faults.ts";

/** The payment API's one fault. It is kept in memory, so a restart ends it. */
export class ApiFaults {
  fault: FaultRecord | null = null;

  constructor(private readonly context: Context) {}

  start(request: ValidFault): void {
    const {
      settings: { gateway },
      clock,
    } = this.context;
    if (!gateway.api) throw badInput(`${gateway.title} has no payment API here.`, "no_payment_api");
    this.#replace(newFault(request, clock.now()));
  }

  clear(): void {
    this.#replace(null);
  }

  /** The fault that touches a call. */
  take(): FaultRecord | null {
    return takeFault(this, this.context.clock.now(), false);
  }

  inForce(): ApiFault[] {
    const fault = activeFault(this, this.context.clock.now());
    if (!fault || fault.kind === "delay" || fault.kind === "duplicate") return [];
    const { kind, startedAt, endsAt, timesLeft } = fault;
    return [
      {
        kind,
        started_at: isoTime(startedAt),
        ends_at: isoOrNull(endsAt),
        times_left: timesLeft,
        ...(fault.kind === "status" && { status: fault.status }),
      },
    ];
  }

  #replace(fault: FaultRecord | null): void {
    this.fault = fault;
    this.context.notices.emit("apiFaultChanged");
  }
}
