import type { State } from "../../gateways/model/command.ts";
import type { OwnClock } from "../../gateways/model/own-clock.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "../clock/clock.ts";
import type { EngineSettings } from "../settings.ts";

export interface LentClocks {
  all: Map<string, OwnClock>;
  lent?: string;
}

/** What commands and timers may read. */
export const stateOf = (
  store: Store,
  clock: Clock,
  settings: EngineSettings,
  versionsIn: State["versionsIn"],
  clocks: LentClocks,
): State => ({
  lentClock: () => clocks.lent,
  ownClock: (id) => clocks.all.get(id),
  versionsIn,
  baseUrl: settings.baseUrl,
  eventsOf: store.events.ofObject,
  acknowledgedAt: store.events.acknowledgedAt,
  payment: store.payments.byPublicId,
  payments: store.payments.list,
  lastEventOf: ({ id }) => store.events.lastIdOf(id),
  object: store.objects.find,
  objects: store.objects.list,
  timeOn: (clockId) => (clockId === null ? clock.now() : store.clock.timeOn(clockId)),
});
