import type { AttemptNotice } from "./control/responses.ts";
import type { Engine } from "./engine/engine.ts";
import type { HeldEvents } from "./engine/held-events.ts";
import type { OwnClocks } from "./engine/model/own-clocks.ts";
import type { Gateway } from "./gateways/gateway.ts";
import type { ApiCall, StoredPayment } from "./shared/payment.ts";
import type { AttemptRecord } from "./store/attempts.ts";
import type { Answer } from "./transport/answer.ts";

/** What the harness can do to a simulator in its own process, beyond the control API. */
export interface SimulatorInternals {
  /** Readies it for another scenario, at the same address. Objects stay, since an application may still refer to them. */
  startOver(startTime?: number): void;
  /** Fails every call that is waiting for a handler. */
  interrupt(): void;
  gateway(): Gateway;
  /** Plays the same gateway from here on as one application sees it. */
  adapt(gateway: Gateway): void;
  holding: HeldEvents;
  ownClocks: OwnClocks;
  now(): number;
  payment(id: string): StoredPayment;
  lookUp(id: string): StoredPayment | undefined;
  /** All since it was last started over, newest first. */
  payments(): StoredPayment[];
  expireIn(id: string, ms: number): void;
  onApiCall(listener: (call: ApiCall) => void): void;
  /** Stands in for taking the money of a payment that is charged as it is made. Undefined ends that. */
  onCharge(charge: ((id: string) => Promise<unknown>) | undefined): void;
  onRead(wait: (() => Promise<unknown>) | undefined): void;
  /** Each request that it sends itself, until the function that it gives is called. */
  onRequest(listener: (notice: AttemptNotice & { body: string; answer?: Answer }) => void): () => void;
}

export const internalsOf = (engine: Engine): SimulatorInternals => ({
  startOver(startTime) {
    engine.clock.setSpeed(0);
    engine.reset({ now: startTime, keepsObjects: true });
    engine.endpoints.forgetAll();
  },
  interrupt: () => engine.reset(),
  gateway: () => engine.settings.gateway,
  adapt: (gateway) => void Object.assign(engine.settings, { gateway }),
  holding: engine.holding,
  ownClocks: engine.ownClocks,
  now: engine.now,
  payment: (id) => engine.payments.find(id),
  lookUp: (id) => engine.payments.lookUp(id),
  payments: () => engine.payments.list({}, 2 ** 31, undefined).data,
  expireIn: (id, ms) => engine.payments.expireIn(id, ms),
  onCharge: (onCharge) => void Object.assign(engine.settings, { onCharge }),
  onRead: (onRead) => void Object.assign(engine.settings, { onRead }),
  onApiCall: (listener) => void engine.notices.on("apiCall", listener),
  onRequest(listener) {
    const tell = (id: number, attempts: AttemptRecord[]) => {
      for (const [index, notice] of engine.log.noticesOf(id, attempts).entries())
        listener({ ...notice, body: engine.log.bodyOf(id), answer: attempts[index]?.answer });
    };
    engine.notices.on("attempts", tell);
    return () => engine.notices.off("attempts", tell);
  },
});
