// Sends the events that the harness makes itself, where the simulator's engine would sign and send a real one.

import { attemptView } from "../../control/views.ts";
import type { SimulatorInternals } from "../../internals.ts";
import { LIMITS } from "../../shared/limits.ts";
import { parseTarget } from "../../shared/target.ts";
import { withoutSecrets } from "../../transport/answer.ts";
import type { TransportSettings } from "../../transport/connection.ts";
import { requestFollowing } from "../../transport/redirects.ts";
import type { Journal } from "./journal.ts";
import type { Mirror } from "./mirror.ts";
import type { OwnEvent } from "./open-order.ts";
import { fatalErrorIn } from "./page.ts";
import type { Handler, Sent, Tampering } from "./requests.ts";
import { buildRequest, isGenuine } from "./requests.ts";
import type { Waiting } from "./waiting.ts";

interface CourierSurroundings {
  internals: SimulatorInternals;
  transport: TransportSettings;
  waiting: Waiting;
  /** Every secret that the application has been given. */
  secrets: Iterable<string>;
  mirror(): Mirror | undefined;
  journal: Journal | undefined;
}

export class Courier {
  /** Set once it is known which of a payment's events the handler goes by. */
  knowsPrimaryEvent = false;
  readonly #around: CourierSurroundings;

  constructor(around: CourierSurroundings) {
    this.#around = around;
  }

  async send(
    handler: Handler,
    event: OwnEvent,
    tampering: Tampering = {},
    deadlineMs = this.#around.transport.deadlineMs,
  ): Promise<Sent> {
    const { internals, transport, waiting, secrets, mirror } = this.#around;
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
    const answer = await requestFollowing(target, request, settings, waiting.signal);
    const acknowledged = gateway.delivery.acknowledges(answer);
    const fatalError = acknowledged ? fatalErrorIn(answer.body) : undefined;
    const sent = {
      request: shown,
      signed,
      answer: { ...withoutSecrets(answer, [secret, ...handler.formerSecrets, ...secrets]), acknowledged, fatalError },
    };
    this.#note(handler, event, tampering.label ?? event.type, sent);
    await mirror()?.sent(handler.name, event, handler.mode, target.shown, sent);
    return sent;
  }

  /** With the events that go with it, unless it is known that the handler goes by this one. */
  async sendWhole(handler: Handler, event: OwnEvent, label?: string): Promise<Sent> {
    const { companions = [], paymentId } = event;
    for (const each of this.knowsPrimaryEvent ? [] : companions) await this.send(handler, { ...each, paymentId });
    return this.send(handler, event, { label });
  }

  #note(handler: Handler, { paymentId }: OwnEvent, what: string, { request, signed, answer }: Sent): void {
    const { journal, internals } = this.#around;
    if (!journal) return;
    const { headers, body } = request;
    const unlogged = { number: 1, rung: null, manual: false, at: internals.now(), fault: null, body: null };
    const record = { ...unlogged, url: parseTarget(handler.url).shown, headers, signed, answer };
    const attempt = attemptView(record, body, handler.gateway ?? internals.gateway());
    const order = paymentId && (internals.payment(paymentId).externalId ?? paymentId);
    journal.noteRequest({ what, order, attempt, body }, answer);
  }
}
