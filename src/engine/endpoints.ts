import { randomBytes } from "node:crypto";
import type { EndpointChanges, NewEndpoint, ValidFault } from "../api/requests.ts";
import { invalidField, notFound } from "../errors.ts";
import { spellingHint } from "../input/spelling.ts";
import { newSecret } from "../provider/ids.ts";
import { EVENT_TYPES, type EventType, type Mode, ROTATION_GRACE_MS } from "../provider/rules.ts";
import type { EndpointRecord, FaultRecord } from "../store/endpoints.ts";
import type { Context } from "./context.ts";
import { checkFits, checkUrl } from "./endpoint-rules.ts";
import { newFault } from "./faults.ts";
import type { Scheduler } from "./scheduler.ts";

const NO_GRACE = { previousSecret: null, previousSecretExpiresAt: null };

function blankEndpoint(id: number, mode: Mode, name: string): EndpointRecord {
  const publicId = `ep_${randomBytes(8).toString("hex")}`;
  const settings = { url: null, enabled: true, removed: false, events: [...EVENT_TYPES] };
  return {
    id,
    publicId,
    mode,
    name,
    ...settings,
    secret: newSecret(),
    secretWasGiven: false,
    ...NO_GRACE,
    configured: {},
    fault: null,
  };
}

/** The endpoints, kept in memory. A record changes only after its new form is committed. */
export class Endpoints {
  /** Removed ones too, oldest first. */
  readonly all: EndpointRecord[];
  readonly #context: Context;
  readonly #scheduler: Scheduler;

  constructor(context: Context, scheduler: Scheduler) {
    this.#context = context;
    this.#scheduler = scheduler;
    this.all = context.store.endpoints.loadAll();
    for (const endpoint of this.list()) scheduler.laneOf(endpoint);
  }

  list(mode?: Mode): EndpointRecord[] {
    return this.all.filter((endpoint) => !endpoint.removed && (!mode || endpoint.mode === mode));
  }

  /** Ids are given out in order from 1, and rows are never deleted. */
  byRowId(id: number | null): EndpointRecord | undefined {
    return id === null ? undefined : this.all[id - 1];
  }

  /** By id, or by name within `mode`. */
  find(reference: string, mode: Mode = "test"): EndpointRecord {
    const found = this.list().find(({ publicId }) => publicId === reference) ?? this.#named(mode, reference);
    if (found) return found;
    const elsewhere = this.list().find(({ name }) => name === reference);
    const hint = elsewhere
      ? `there is one in ${elsewhere.mode} mode`
      : spellingHint(
          reference,
          this.list(mode).map(({ name }) => name),
        );
    throw notFound(`No endpoint "${reference}" in ${mode} mode; ${hint}`);
  }

  subscribers(mode: Mode, type: EventType): EndpointRecord[] {
    return this.list(mode).filter(({ url, events }) => url !== null && events.includes(type));
  }

  add({ name, mode = "test", secret, ...changes }: NewEndpoint): EndpointRecord {
    const endpoint = this.#changed(blankEndpoint(this.all.length + 1, mode, name), changes);
    if (secret) Object.assign(endpoint, { secret, secretWasGiven: true });
    checkFits(endpoint, this.all);
    this.save([endpoint]);
    return endpoint;
  }

  update(endpoint: EndpointRecord, changes: EndpointChanges): void {
    const { store, clock } = this.#context;
    const changed = this.#changed(endpoint, changes);
    checkFits(changed, this.all);
    this.save([changed], () => {
      if (changed.enabled && !endpoint.enabled) store.queue.orderOverdueByAge(endpoint.id, clock.now());
    });
  }

  rotate(endpoint: EndpointRecord, given?: string): void {
    const secret = given ?? newSecret();
    if (secret === endpoint.secret) throw invalidField("secret", "is the one already in use");
    const previousSecretExpiresAt = this.#context.clock.now() + ROTATION_GRACE_MS;
    this.save([
      {
        ...endpoint,
        secret,
        secretWasGiven: given !== undefined,
        previousSecret: endpoint.secret,
        previousSecretExpiresAt,
      },
    ]);
  }

  startFault(endpoint: EndpointRecord, request: ValidFault): FaultRecord {
    const fault = newFault(request, this.#context.clock.now());
    this.save([{ ...endpoint, fault }]);
    // As it began: attempts that were due may have used it already.
    return { ...fault, timesLeft: request.times ?? null };
  }

  clearFault(endpoint: EndpointRecord): void {
    this.save([{ ...endpoint, fault: null }]);
  }

  remove(endpoint: EndpointRecord): void {
    const emptied = {
      ...endpoint,
      removed: true,
      url: null,
      secret: "",
      ...NO_GRACE,
      configured: {},
      fault: null,
    };
    this.save([emptied], () => this.#context.store.queue.failUnfinished(endpoint.id));
  }

  /** Brings the endpoints of a config file into being, all or none, matched by mode and name. */
  applyConfigured(configured: (NewEndpoint & EndpointChanges)[]): void {
    const all = [...this.all];
    const drafts = configured.map(({ name, mode = "test", url, secret, events, enabled }) => {
      const stored = this.#named(mode, name) ?? blankEndpoint(all.length + 1, mode, name);
      const before = stored.configured;
      // Only what has been edited or taken out is applied, so a restart undoes neither a rotation nor a disable.
      const draft = this.#changed(stored, {
        url,
        events: String(events) === String(before.events) ? undefined : (events ?? [...EVENT_TYPES]),
        enabled: enabled === before.enabled ? undefined : (enabled ?? true),
      });
      draft.configured = { secret: secret ?? before.secret, events, enabled };
      if (secret && secret !== before.secret)
        Object.assign(draft, { secret, secretWasGiven: true }, secret !== draft.secret && NO_GRACE);
      checkFits(draft, all);
      all[draft.id - 1] = draft;
      return draft;
    });
    this.save(drafts);
  }

  /** The endpoints as a reset leaves them. */
  afterReset(): EndpointRecord[] {
    return this.list().map((endpoint) => ({ ...endpoint, ...NO_GRACE, fault: null }));
  }

  /** Commits new forms of endpoints, together with `alsoWrite`. */
  save(records: EndpointRecord[], alsoWrite?: () => void, alsoCommitted?: () => void): void {
    const { store, commits } = this.#context;
    commits.now(
      () => {
        for (const record of records) {
          store.endpoints.save(record);
          this.#markSpans(this.byRowId(record.id), record);
        }
        alsoWrite?.();
      },
      () => {
        for (const record of records) {
          const endpoint = Object.assign(this.byRowId(record.id) ?? record, record);
          this.all[record.id - 1] = endpoint;
          this.#scheduler.laneOf(endpoint).refresh();
        }
        alsoCommitted?.();
      },
    );
  }

  #markSpans(before: EndpointRecord | undefined, { id, enabled, fault }: EndpointRecord): void {
    const { store, clock } = this.#context;
    const now = clock.now();
    if (enabled && before?.enabled === false) store.spans.endHold(id, now);
    if (!enabled && before?.enabled !== false) store.spans.start(id, "held", now, null);
    if (fault === (before?.fault ?? null)) return;
    store.spans.endFault(id, now);
    if (fault) store.spans.start(id, fault.kind, fault.startedAt, fault.endsAt);
  }

  #named(mode: Mode, name: string): EndpointRecord | undefined {
    return this.list(mode).find((endpoint) => endpoint.name === name);
  }

  #changed(endpoint: EndpointRecord, { name, url, enabled, events }: EndpointChanges): EndpointRecord {
    if (url !== undefined) checkUrl(url, this.#context.settings.publicOnly);
    return {
      ...endpoint,
      name: name ?? endpoint.name,
      url: url ?? endpoint.url,
      enabled: enabled ?? endpoint.enabled,
      events: events ? [...new Set(events)] : endpoint.events,
    };
  }
}
