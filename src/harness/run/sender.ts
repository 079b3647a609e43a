// Sends the events that the engine has held for the harness, as they are or tampered with.

import { attemptView } from "../../control/views.ts";
import type { SimulatorInternals } from "../../internals.ts";
import { LIMITS } from "../../shared/limits.ts";
import { parseTarget } from "../../shared/target.ts";
import { withoutSecrets } from "../../transport/answer.ts";
import { requestFollowing } from "../../transport/redirects.ts";
import type { Application } from "../app/application.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Handler } from "../app/handlers.ts";
import { fatalErrorIn } from "../verdict/reply.ts";
import type { HeldEvent } from "./orders.ts";
import { buildRequest, isGenuine, type Sent, type Tampering } from "./requests.ts";
import type { SharedServer } from "./shared-server.ts";

type SenderDependencies = AppDependencies & { internals: SimulatorInternals; app: Application | undefined };

export class EventSender {
  /** Set once it is known which of a payment's events the handler goes by. */
  knowsPrimaryEvent = false;
  /** Gets a copy of every request. */
  sharedServer: SharedServer | undefined;
  #inFlight = 0;
  #begun = 0;

  constructor(private readonly dependencies: SenderDependencies) {}

  async send(
    handler: Handler,
    event: HeldEvent,
    tampering: Tampering = {},
    deadlineMs = this.dependencies.transport.deadlineMs,
  ): Promise<Sent> {
    const { internals, transport, waiting, environment, app } = this.dependencies;
    const { gateway = internals.gateway(), secret, skewMs = 0 } = handler;
    const target = parseTarget(handler.url);
    const { request, shown, signed } = buildRequest(
      gateway,
      event,
      { secret, url: target.bare },
      { ...tampering, skewMs: skewMs + (tampering.skewMs ?? 0) },
    );
    if (gateway.api && isGenuine(gateway, secret, tampering)) internals.holding.publish(event, request.body);
    const settings = { ...transport, deadlineMs, keptBytes: LIMITS.readAnswerBytes };
    const [overlaps, number] = [this.#inFlight++ > 0, ++this.#begun];
    const logged = app?.output.beginRequest(overlaps);
    const answer = await requestFollowing(target, request, settings, waiting.signal).finally(() => this.#inFlight--);
    const acknowledged = gateway.delivery.acknowledges(answer);
    const fatalError = acknowledged ? fatalErrorIn(answer.body) : undefined;
    const sent: Sent = {
      wasAlone: !overlaps && this.#begun === number,
      request: shown,
      signed,
      logged,
      answer: {
        ...withoutSecrets({ ...answer, body: answer.body && environment.mask(answer.body) }, [
          secret,
          ...handler.formerSecrets,
        ]),
        acknowledged,
        fatalError: fatalError && environment.mask(fatalError),
      },
    };
    sent.markHarm = this.#note(handler, event, tampering, sent);
    await this.sharedServer?.sent(handler.name, event, handler.mode, target.shown, sent);
    return sent;
  }

  /** With the events that go with it, unless it is known that the handler goes by this one. */
  async sendWhole(handler: Handler, event: HeldEvent, label?: string): Promise<Sent> {
    const { companions = [], paymentId } = event;
    for (const each of this.knowsPrimaryEvent ? [] : companions) await this.send(handler, { ...each, paymentId });
    return this.send(handler, event, { label });
  }

  #note(
    handler: Handler,
    { paymentId, type }: HeldEvent,
    { label: what = type, timeline }: Tampering,
    { request, signed, answer }: Sent,
  ): Sent["markHarm"] {
    const {
      settings: { journal },
      internals,
    } = this.dependencies;
    if (!journal) return undefined;
    const { headers, body } = request;
    const unlogged = { number: 1, rung: null, manual: false, at: internals.now(), fault: null, body: null };
    const record = { ...unlogged, url: parseTarget(handler.url).shown, headers, signed, answer };
    const attempt = attemptView(record, body, handler.gateway ?? internals.gateway());
    const order = paymentId && (internals.payment(paymentId).externalId ?? paymentId);
    return journal.noteRequest({ what, order, attempt, body }, answer, timeline);
  }
}
