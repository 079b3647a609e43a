import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import type { Engine } from "../engine/engine.ts";
import type { ApiHost } from "../gateways/api-host.ts";
import { ignoredFinder } from "../gateways/ignored.ts";
import { settlePayment } from "../gateways/model/settle.ts";
import { HookladderError } from "../shared/errors.ts";
import type { ApiCall } from "../shared/payment.ts";
import type { Mode } from "../shared/vocabulary.ts";
import { isRecipient } from "../store/endpoints.ts";
import { refusalFor } from "./refusals.ts";
import type { RouteSettings, ServerLog } from "./settings.ts";

/** A gateway's route for what isn't simulated also catches a browser's stray requests. */
const isApiCall = ({ routeOptions, headers }: FastifyRequest) =>
  routeOptions.url !== "/*" || headers.authorization !== undefined;

/** The API shares its port with the control API, so a refusal is a connection that is cut before any answer. */
function stageFaults(scope: FastifyInstance, { apiFaults, notices }: Engine): void {
  const losingAnswers = new WeakSet<FastifyRequest>();
  scope.addHook("onRequest", (request, reply, done) => {
    const fault = isApiCall(request) ? apiFaults.take() : null;
    if (fault?.kind === "lost_ack") losingAnswers.add(request);
    if (fault?.kind === "status") return done(new HookladderError(fault.status, "staged_fault", "Staged by a fault."));
    if (fault?.kind !== "refuse" && fault?.kind !== "timeout") return done();
    notices.emit("apiCall", { method: request.method, url: request.url, status: 0 });
    const { raw } = reply.hijack();
    const cut = () => void raw.destroy();
    if (fault.kind === "refuse") return cut();
    notices.once("apiFaultChanged", cut);
    raw.on("close", () => notices.off("apiFaultChanged", cut));
  });
  scope.addHook("onSend", async (request, { raw }) => void (losingAnswers.has(request) && raw.destroy()));
}

/** Every refusal of what the real gateway would take says so with this word. */
const UNSIMULATED = /\b(?:simulated|doesn't simulate)\b/;

function announceCalls(scope: FastifyInstance, { notices, settings }: Engine, log: ServerLog): ApiHost["noteIgnored"] {
  const noted = new WeakMap<FastifyRequest, string[]>();
  const warnedOf = new Set<string>();
  const refusals = new WeakMap<FastifyRequest, ApiCall["refusal"]>();
  const ignoredIn = ignoredFinder(settings.gateway.api?.ignored ?? "");
  scope.addHook("onError", async (request, _, { message }) => {
    refusals.set(request, { message, isUnsimulated: UNSIMULATED.test(message) });
  });
  // Before the answer leaves, so that whoever has it also knows of the call.
  scope.addHook("onSend", async (request, { statusCode: status }) => {
    if (!isApiCall(request)) return;
    const { method, url } = request;
    const refusal = refusals.get(request);
    const ignored = refusal ? [] : (noted.get(request) ?? ignoredIn(request));
    // A test has its own report for these.
    const isReported = notices.emit("apiCall", { method, url, status, refusal, ignored });
    for (const name of isReported ? [] : ignored.filter((each) => !warnedOf.has(each))) {
      warnedOf.add(name);
      log.warn(`${method} ${url.split("?")[0]}: ${name} isn't simulated, and was ignored.`);
    }
    if (method === "GET") await settings.onRead?.();
  });
  return (request, names) => void noted.set(request, names);
}

function hostedEndpoints(
  { endpoints, settings }: Engine,
  otherSecrets: RouteSettings["otherSecrets"],
): ApiHost["endpoints"] {
  const named = (mode: Mode, name: string) => endpoints.list(mode).find((each) => each.name === name);
  return {
    put(mode, name, { url, enabled, events, apiVersion }) {
      if (settings.ignoresRecipients) return otherSecrets?.()[0]?.secret ?? settings.gateway.signer.newSecret();
      const endpoint = named(mode, name) ?? endpoints.add({ name, mode, url, api_version: apiVersion ?? undefined });
      endpoints.update(endpoint, { url, enabled });
      endpoints.save([{ ...endpoint, events }]);
      return endpoint.secret;
    },
    remove(mode, name) {
      const endpoint = named(mode, name);
      if (endpoint) endpoints.remove(endpoint);
    },
  };
}

export async function mountPaymentApi(
  scope: FastifyInstance,
  engine: Engine,
  { token, baseUrl, log, otherSecrets }: RouteSettings,
): Promise<void> {
  const { gateway } = engine.settings;
  const mount = await gateway.api?.load();
  stageFaults(scope, engine);
  const noteIgnored = announceCalls(scope, engine, log);
  const { commands, settings } = engine;
  const host: ApiHost = {
    token,
    baseUrl,
    isUnderTest: Boolean(settings.ignoresRecipients),
    warn: log.warn,
    options: gateway.options?.values ?? {},
    account: () => engine.account.state,
    now: engine.now,
    refusalOf: (error) => refusalFor(engine.noteDamage(error) ?? (error as FastifyError), log),
    secrets: () => [
      ...engine.endpoints
        .list()
        .filter((each) => !isRecipient(each))
        .map(({ secret, mode, secretWasGiven }) => ({ secret, mode, wasGiven: secretWasGiven })),
      ...(otherSecrets?.() ?? []),
    ],
    admitRecipients: (...given) => engine.endpoints.admitRecipients(...given),
    endpoints: hostedEndpoints(engine, otherSecrets),
    noteIgnored,
    eventBody: engine.eventBody,
    state: engine.state,
    run: async (command, idempotency) => (await commands.runOnce(command, idempotency)).answer,
    earlier: (idempotency) => commands.earlier(idempotency),
    advanceClock: (id, to) => engine.timers.advance(id, to),
    payments: engine.payments,
    ...engine.refundHost,
    settle: (id, outcome, another) => commands.run(settlePayment(settings.gateway, id, { outcome, ...another })),
    async charge(id) {
      await (settings.onCharge?.(id) ?? commands.run(settlePayment(settings.gateway, id, {})));
      return engine.payments.find(id);
    },
  };
  mount?.(scope, host);
  for (const { routes } of gateway.model.kinds ?? []) routes?.(scope, host);
}
