import type * as Takes from "../../control/requests.ts";
import type { BulkResend, DeliveryDetail, EventDetail, SignedRequest } from "../../control/responses.ts";
import { badInput, conflict, type HookladderError } from "../../shared/errors.ts";
import { mapLeaves, type Tree } from "../../shared/paths.ts";
import { parseTarget } from "../../shared/target.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import type { NewEvent } from "../../store/events.ts";
import type { Answer } from "../../transport/answer.ts";
import type { Context } from "../context.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";
import type { DeliveryLog } from "../log/delivery-log.ts";
import { prepare } from "./attempt.ts";
import type { Scheduler } from "./scheduler.ts";

const interrupted = () => conflict("interrupted", "The simulator was reset or closed before the answer came.");

function whyUnreachable(endpoint: EndpointRecord | undefined): HookladderError | undefined {
  if (!endpoint) return conflict("no_endpoint", "This event had no endpoint, so there is nowhere to send it.");
  const { name } = endpoint;
  if (endpoint.removed) return conflict("endpoint_removed", `The endpoint "${name}" has been removed.`);
  if (!endpoint.enabled) return conflict("endpoint_disabled", `The endpoint "${name}" is disabled. Enable it first.`);
  if (endpoint.url === null) return conflict("endpoint_has_no_url", `The endpoint "${name}" has no URL yet.`);
  return undefined;
}

function reachable(endpoint: EndpointRecord | undefined): EndpointRecord {
  const refusal = whyUnreachable(endpoint);
  if (refusal || !endpoint) throw refusal;
  return endpoint;
}

/** The calls that wait for a handler's answer: pings, resends, and watching an event go out. */
export class OnDemand {
  constructor(
    private readonly context: Context,
    private readonly endpoints: Endpoints,
    private readonly scheduler: Scheduler,
    private readonly log: DeliveryLog,
  ) {}

  async ping(endpoint: EndpointRecord): Promise<DeliveryDetail> {
    const { clock, settings } = this.context;
    const { ping, format, title } = settings.gateway;
    if (!ping) throw badInput(`${title} has no ping. Make a payment instead.`, "no_such_event");
    const { mode } = reachable(endpoint);
    const at = clock.now();
    const { id: publicId, type, payload, context } = ping.event(mode, at);
    return this.#sendNew(endpoint, {
      publicId,
      paymentId: null,
      type,
      mode,
      body: format.encode(payload),
      context,
      at,
    });
  }

  /** Tells one endpoint the same news as a delivery did, in an event with a new id. */
  async resendUnderNewId(deliveryId: string): Promise<DeliveryDetail> {
    const { store, clock, settings } = this.context;
    const { format, ids } = settings.gateway;
    const { id, endpointId, eventId, eventType: type, paymentId: payment, objectId, mode } = this.log.row(deliveryId);
    const endpoint = reachable(this.endpoints.byRowId(endpointId));
    const publicId = ids.event.make();
    const payload = mapLeaves(format.decode(store.log.body(id)), (leaf) =>
      leaf === eventId ? publicId : leaf,
    ) as Tree;
    const paymentId = payment === null ? null : (store.payments.byPublicId(payment)?.id ?? null);
    const context = store.queue.job(id)?.event.context ?? undefined;
    return this.#sendNew(endpoint, {
      publicId,
      paymentId,
      objectId,
      type,
      mode,
      body: format.encode(payload),
      context,
      at: clock.now(),
    });
  }

  async #sendNew(endpoint: EndpointRecord, event: NewEvent): Promise<DeliveryDetail> {
    const { store, commits } = this.context;
    const id = commits.now(() => store.events.insertWithCopies(event, [endpoint]));
    this.scheduler.laneOf(endpoint).expect(event.at);
    // One that wasn't sent because its endpoint closed is in the log, and says so itself.
    if (!(await this.#request(endpoint, id, false)) && !whyUnreachable(endpoint)) throw interrupted();
    return this.log.detail(id);
  }

  async resend(deliveryId: string): Promise<DeliveryDetail> {
    const { id, endpointId } = this.log.row(deliveryId);
    const endpoint = reachable(this.endpoints.byRowId(endpointId));
    if (!(await this.#request(endpoint, id, true))) {
      throw whyUnreachable(endpoint) ?? interrupted();
    }
    return this.log.detail(id);
  }

  async resendAll({ pings = true, ...filter }: Takes.BulkResend): Promise<BulkResend> {
    if (Object.values(filter).every((value) => value === undefined)) {
      throw badInput(
        "Say what to resend with at least one filter, such as status or endpoint_id.",
        "validation_failed",
      );
    }
    const { store, settings } = this.context;
    const matches = this.log.matching(filter).filter(({ id }) => pings || !store.queue.job(id)?.isPing);
    let [count, acknowledged] = [0, 0];
    const resendEach = async (endpoint: EndpointRecord, ids: number[]) => {
      for (let id = ids.pop(); id !== undefined && !whyUnreachable(endpoint); id = ids.pop()) {
        const answers = await this.#request(endpoint, id, true);
        if (!answers && !whyUnreachable(endpoint)) throw interrupted();
        if (answers) count++;
        if (answers?.some(settings.gateway.delivery.acknowledges)) acknowledged++;
      }
    };
    const workers = this.endpoints.list().flatMap((endpoint) => {
      const ids = matches.filter(({ endpointId }) => endpointId === endpoint.id).map(({ id }) => id);
      return Array.from({ length: Math.min(ids.length, settings.concurrency) }, () => resendEach(endpoint, ids));
    });
    await Promise.all(workers);
    return { count, acknowledged, skipped: matches.length - count };
  }

  /** What an attempt would send now, for somebody to send by hand. It is neither sent nor logged. */
  signedRequest(deliveryId: string): SignedRequest {
    const { id, endpointId } = this.log.row(deliveryId);
    const endpoint = this.endpoints.byRowId(endpointId);
    const job = this.context.store.queue.job(id);
    if (!endpoint?.url || !job) throw whyUnreachable(endpoint);
    const start = { at: this.context.clock.now(), manual: true, fault: null };
    const { url, request } = prepare(this.context, endpoint, parseTarget(endpoint.url), job, start);
    return { url, headers: request.headers, body: request.body };
  }

  /** With `wait`, answers once every copy has had its first attempt or isn't due. */
  async event(eventId: string, wait: boolean): Promise<EventDetail> {
    const { clock, store } = this.context;
    const copies = this.log.copiesOf(eventId);
    const awaitsFirstAttempt = ({ id, endpointId }: (typeof copies)[number]) => {
      const job = store.queue.job(id);
      return job?.state === "pending" && (job.dueAt ?? 0) <= clock.now() && this.endpoints.byRowId(endpointId)?.enabled;
    };
    if (wait) await this.scheduler.until(() => !copies.some(awaitsFirstAttempt));
    return { id: eventId, deliveries: copies.map(({ id }) => this.log.copy(id)) };
  }

  #request(endpoint: EndpointRecord, deliveryId: number, manual: boolean): Promise<Answer[] | undefined> {
    const { blockedBy } = this.context.commits;
    if (blockedBy) throw blockedBy;
    return this.scheduler.laneOf(endpoint).request(deliveryId, manual);
  }
}
