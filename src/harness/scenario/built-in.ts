import { SIGNATURE_HEADER } from "../../gateways/kasera/signature.ts";
import { createReceiver } from "../../receiver/receiver.ts";
import { listen } from "../../shared/listen.ts";
import { parseTarget } from "../../shared/target.ts";
import { isSuccess } from "../../transport/answer.ts";
import { Sender } from "../../transport/sender.ts";
import { transportSettings } from "../../transport/settings.ts";
import type { EndpointSpec } from "./schema.ts";

/** The reference receiver on real HTTP, as a scenario can bend it. `now` is the clock that signatures follow. */
export async function startBuiltIn(
  settings: EndpointSpec["receiver"] = {},
  endpointSecret: string,
  now: () => Promise<number>,
) {
  const state = { secret: settings.secret ?? endpointSecret, isSecondSystemUp: true };
  let nowSeconds = 0;
  const newReceiver = () => createReceiver({ secret: () => state.secret, nowSeconds: () => nowSeconds });
  const first = newReceiver();
  const second = settings.forward && newReceiver();
  const secondListener =
    second &&
    (await listen((request) =>
      state.isSecondSystemUp ? second.fetch(request) : new Response("down", { status: 503 }),
    ));
  const sender = secondListener && new Sender(parseTarget(secondListener.url), transportSettings({}));
  const forwards: Promise<unknown>[] = [];

  async function handle(request: Request): Promise<Response> {
    nowSeconds = (await now()) / 1000;
    if (!sender) return first.fetch(request);
    const copy = {
      headers: { [SIGNATURE_HEADER]: request.headers.get(SIGNATURE_HEADER) ?? "" },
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
  return {
    url: `${listener.url}/webhook`,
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
