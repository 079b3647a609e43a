import type { EndpointChanges, NewEndpoint, ValidFault } from "../../control/requests.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { badInput, invalidField, notFound } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { PaymentDetails } from "../../shared/payment.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { type EndpointRecord, type FaultRecord, isRecipient } from "../../store/endpoints.ts";
import type { Context } from "../context.ts";
import { newFault } from "../delivery/faults.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import { asConfigured, blankEndpoint, changed, NO_GRACE } from "./drafts.ts";
import { checkFits, checkUrl, sharedSecretWarning } from "./rules.ts";

/** The endpoints, kept in memory. A record changes only after its new form is committed. */
export class Endpoints {
  /** Removed ones too, oldest first. */
  readonly all: EndpointRecord[];
  #present: EndpointRecord[];
  readonly #gateway: Gateway;

  constructor(
    private readonly context: Context,
    private readonly scheduler: Scheduler,
  ) {
    this.#gateway = context.settings.gateway;
    this.all = context.store.endpoints.loadAll();
    this.#present = this.all.filter(({ removed }) => !removed);
    for (const endpoint of this.list()) scheduler.laneOf(endpoint);
  }

  list(mode?: Mode): EndpointRecord[] {
    return this.#present.filter((endpoint) => !mode || endpoint.mode === mode);
  }

  /** Ids are given out in order from 1, and rows are deleted only all at once. */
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

  versionsIn(mode: Mode): string[] {
    return [...new Set(this.list(mode).flatMap(({ apiVersion }) => apiVersion ?? []))];
  }

  subscribers(mode: Mode, type: string, named?: PaymentDetails["notify"]): EndpointRecord[] {
    const notify = this.context.settings.ignoresRecipients ? undefined : named;
    const { dropsWhileDisabled } = this.#gateway.delivery;
    return this.list(mode).filter(({ url, events, enabled }) => {
      if (url === null || (dropsWhileDisabled && !enabled)) return false;
      return notify?.urls.includes(url) || (!notify?.replaces && (events?.includes(type) ?? true));
    });
  }

  /** A URL that a payment names gets an endpoint that subscribes to nothing, unless one has that URL already. */
  admitRecipients(urls: string[], mode: Mode, secret: string): void {
    const { publicOnly, ignoresRecipients } = this.context.settings;
    for (const url of urls) checkUrl(url, publicOnly);
    for (const url of ignoresRecipients ? [] : urls) {
      const known = this.list(mode).find((endpoint) => endpoint.url === url);
      if (known && isRecipient(known) && known.secret !== secret) this.save([{ ...known, secret }]);
      if (known) continue;
      if (this.list().filter(isRecipient).length >= LIMITS.recipients)
        throw badInput(
          `Payments have named ${LIMITS.recipients} notification URLs, which is the simulator's limit. Remove some of those endpoints.`,
        );
      const id = this.all.length + 1;
      this.save([
        { ...blankEndpoint(id, mode, `notification-url-${id}`, secret), url, events: [], secretWasGiven: true },
      ]);
    }
  }

  add({ name, mode = "test", secret, api_version, ...changes }: NewEndpoint): EndpointRecord {
    const endpoint = changed(
      blankEndpoint(this.all.length + 1, mode, name, this.#gateway.signer.newSecret()),
      changes,
      this.context.settings.publicOnly,
    );
    if (secret) Object.assign(endpoint, { secret, secretWasGiven: true });
    endpoint.apiVersion = api_version ?? null;
    checkFits(endpoint, this.#present, this.#gateway.delivery.endpointsPerMode);
    this.save([endpoint]);
    return endpoint;
  }

  update(endpoint: EndpointRecord, changes: EndpointChanges): void {
    const { store, clock, settings } = this.context;
    const draft = changed(endpoint, changes, settings.publicOnly);
    checkFits(draft, this.#present, this.#gateway.delivery.endpointsPerMode);
    this.save([draft], () => {
      if (!draft.enabled || endpoint.enabled) return;
      if (this.#gateway.delivery.dropsWhileDisabled) store.queue.failUnfinished(endpoint.id, clock.now());
      else store.queue.orderOverdueByAge(endpoint.id, clock.now());
    });
  }

  rotate(endpoint: EndpointRecord, given?: string): void {
    const secret = given ?? this.#gateway.signer.newSecret();
    if (secret === endpoint.secret) throw invalidField("secret", "is the one already in use");
    const { graceMs } = this.#gateway.delivery;
    const grace = { previousSecret: endpoint.secret, previousSecretExpiresAt: this.context.clock.now() + graceMs };
    this.save([{ ...endpoint, secret, secretWasGiven: given !== undefined, ...(graceMs > 0 ? grace : NO_GRACE) }]);
  }

  /** Gives the warning, if there is one. */
  warnOfSharedSecret(endpoint: EndpointRecord): string | undefined {
    const warning = sharedSecretWarning(endpoint, this.list());
    if (warning) this.context.notices.emit("warning", warning);
    return warning;
  }

  startFault(endpoint: EndpointRecord, request: ValidFault): FaultRecord {
    const fault = newFault(request, this.context.clock.now());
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
    this.save([emptied], () => this.context.store.queue.failUnfinished(endpoint.id));
  }

  /** Brings the endpoints of a config file into being, all or none, matched by mode and by present or former name. */
  applyConfigured(configured: (NewEndpoint & EndpointChanges)[]): void {
    const all = [...this.all];
    const isNamed = ({ mode, name }: EndpointRecord) =>
      configured.some((each) => each.name === name && (each.mode ?? "test") === mode);
    const drafts = configured.map(({ mode = "test", ...entry }) => {
      const { name } = entry;
      const renamed = this.list(mode).find((each) => each.configured.name === name && !isNamed(each));
      const stored =
        this.#named(mode, name) ??
        renamed ??
        blankEndpoint(all.length + 1, mode, name, this.#gateway.signer.newSecret());
      const draft = asConfigured(stored, entry, this.context.settings.publicOnly);
      checkFits(draft, all, this.#gateway.delivery.endpointsPerMode);
      all[draft.id - 1] = draft;
      return draft;
    });
    for (const { name, secret, removed } of all) {
      // A profile's `key` may have been edited since the secret was stored.
      const problem = !removed && this.#gateway.signer.secretProblem(secret);
      if (problem)
        throw badInput(
          `The stored secret of "${name}" ${problem}. Give it a new one in the config or with --secret, or choose another --db.`,
        );
    }
    this.save(drafts);
  }

  /** An endpoint that only the log names, made if there is none. */
  removedNamed(name: string, mode: Mode): EndpointRecord {
    const known = this.all.find((each) => each.removed && each.name === name && each.mode === mode);
    const endpoint = known ?? { ...blankEndpoint(this.all.length + 1, mode, name, ""), removed: true };
    if (!known) this.save([endpoint]);
    return endpoint;
  }

  /** Only for an empty log, which names none of them. */
  forgetAll(): void {
    const { store, commits } = this.context;
    commits.now(
      () => store.endpoints.deleteAll(),
      () => {
        this.all.length = 0;
        this.#present = [];
        this.scheduler.dropLanes();
      },
    );
  }

  /** The endpoints as a reset leaves them. */
  afterReset(): EndpointRecord[] {
    return this.list().map((endpoint) => ({ ...endpoint, ...NO_GRACE, fault: null }));
  }

  /** Commits new forms of endpoints, together with `alsoWrite`. */
  save(records: EndpointRecord[], alsoWrite?: () => void, alsoCommitted?: () => void): void {
    const { store, commits } = this.context;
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
          this.#present = [...new Set([...this.#present, endpoint])].filter(({ removed }) => !removed);
          this.scheduler.laneOf(endpoint).refresh();
        }
        alsoCommitted?.();
      },
    );
  }

  #markSpans(before: EndpointRecord | undefined, { id, enabled, fault }: EndpointRecord): void {
    const { store, clock } = this.context;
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
}
