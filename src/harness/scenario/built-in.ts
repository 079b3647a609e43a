import type { Client } from "../../control/client/client.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { createReceiver, RECEIVER_GATEWAY } from "../../receiver/receiver.ts";
import { listen } from "../../shared/listen.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { parseTarget } from "../../shared/target.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { Sender } from "../../transport/sender.ts";
import { transportSettings } from "../../transport/settings.ts";
import type { EndpointSpec } from "./schema.ts";
import { type BuiltInReceiver, createStandIn } from "./stand-in.ts";

const HOP_HEADERS = ["host", "connection", "content-length"];

/** The reference receiver on real HTTP, as a scenario can bend it. `now` is the clock that signatures follow. */
export async function startBuiltIn(
  settings: EndpointSpec["receiver"] = {},
  endpointSecret: string,
  {
    sim,
    gateway,
    paidTypeOf,
    now,
  }: { sim: Client; gateway: Gateway; paidTypeOf(paymentId: string): string; now(): Promise<number> },
) {
  const state = { secret: settings.secret ?? endpointSecret, isSecondSystemUp: true };
  let timeMs = 0;
  const newReceiver = (): BuiltInReceiver =>
    gateway.name === RECEIVER_GATEWAY
      ? createReceiver({ secret: () => state.secret, nowSeconds: () => timeMs / SECOND_MS })
      : createStandIn(sim, gateway, paidTypeOf, () => ({ secrets: [state.secret], timeMs, url }));
  const first = newReceiver();
  const second = settings.forward && newReceiver();
  const secondListener =
    second &&
    (await listen((request) =>
      state.isSecondSystemUp ? second.fetch(request) : new Response("down", { status: 503 }),
    ));
  const sender =
    secondListener && new Sender(parseTarget(secondListener.url), transportSettings({}, gateway.delivery.deadlineMs));
  const forwards: Promise<unknown>[] = [];

  async function handle(request: Request): Promise<Response> {
    timeMs = await now();
    if (!sender) return first.fetch(request);
    const copy = {
      headers: Object.fromEntries([...request.headers].filter(([name]) => !HOP_HEADERS.includes(name))),
      body: await request.clone().text(),
    };
    const response = await first.fetch(request);
    if (!response.ok) return response;
    const forward = sender.request(copy);
    forwards.push(forward);
    if (settings.forward === "acknowledge_first" || isSuccess((await forward).status)) return response;
    return new Response("the second system is down", { status: 502 });
  }

  const listener = await listen(handle);
  const url: string = `${listener.url}/webhook`;
  return {
    url,
    state,
    followsRotation: !settings.keep_secret && !settings.secret,
    effects: first.effects,
    forwarded: second?.effects,
    /** Resolves once every forward that was started has its answer. */
    idle: () => Promise.all(forwards.splice(0)),
    async close(): Promise<void> {
      sender?.abort();
      await Promise.all([listener.close(), secondListener?.close()]);
      await Promise.all([first.close(), second?.close()]);
    },
  };
}

export type BuiltIn = Awaited<ReturnType<typeof startBuiltIn>>;
