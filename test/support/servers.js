import { createHmac } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createSimulator } from "../../src/index.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const LADDER_MINUTES = [0, 1, 6, 36, 186, 546, 1986];

export async function simulator(options) {
  const sim = await createSimulator(options);
  onTestFinished(() => sim.close());
  return sim;
}

/** A concurrent test has to give its own `onTestFinished`. */
export function tempFolder(finished = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "hookladder-"));
  finished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function tempFile(name, contents) {
  const path = join(tempFolder(), name);
  writeFileSync(path, contents);
  return path;
}

export async function listening(server, host = "127.0.0.1") {
  const sockets = new Set();
  server.on("connection", (socket) =>
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket))),
  );
  await once(server.listen(0, host), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}/hook`, close };
}

/** A real server that records its requests. `answer` is a status, or `(request, response)` giving one or nothing. */
export async function handler(answer = 200, { host, create = createServer } = {}) {
  const arrivals = new EventEmitter();
  const self = {
    answer,
    requests: [],
    async received(count) {
      while (self.requests.length < count) await once(arrivals, "request");
      return self.requests[count - 1];
    },
  };
  const server = create(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return;
    const body = Buffer.concat(chunks).toString();
    const request = { url: incoming.url, headers: incoming.headers, body, response };
    request.reply = (status) => response.writeHead(status).end();
    self.requests.push(request);
    arrivals.emit("request");
    const status = typeof self.answer === "function" ? await self.answer(request, response) : self.answer;
    if (typeof status === "number") request.reply(status);
  });
  return Object.assign(self, await listening(server, host));
}

/** Leaves each request open until the test calls its `reply`. */
export const HANG = () => {};

export async function closedPortUrl() {
  const { url, close } = await handler();
  close();
  return url;
}

/** A simulator with one endpoint, `shop`, on a recording handler. */
export async function withShop(answer, options) {
  const sim = await simulator(options);
  const shop = await handler(answer);
  const endpoint = await sim.endpoints.add({ name: "shop", url: shop.url });
  return { sim, shop, endpoint };
}

export async function deliveryOf(sim, filter = {}) {
  const { data } = await sim.deliveries.list(filter);
  return sim.deliveries.get(data[0].id);
}

export async function payAndDeliver(sim, payment) {
  const { event_id } = await sim.pay(payment);
  await sim.clock.advance("0s");
  return deliveryOf(sim, { event_id });
}

export const minutesOf = ({ attempts, created_at }) =>
  attempts.map(({ at }) => (Date.parse(at) - Date.parse(created_at)) / MINUTE);

export const hmac = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");

/** Which of `secrets` made each v1 entry, in the header's order. */
export function signers({ headers, body }, secrets) {
  const [t, ...entries] = headers["kasera-signature-v1"].split(",");
  return entries.map((entry) => secrets.find((secret) => entry === `v1=${hmac(secret, `${t.slice(2)}.${body}`)}`));
}

/** A request with full control of its headers, which `fetch` doesn't give. */
export async function http(method, url, { body, headers } = {}) {
  const text = body instanceof Object ? JSON.stringify(body) : body;
  const sent = httpRequest(url, { method, headers, agent: false }).end(text);
  const [response] = await once(sent, "response");
  sent.on("error", () => {});
  const answer = Buffer.concat(await response.toArray()).toString();
  const json = answer && response.headers["content-type"]?.includes("json") ? JSON.parse(answer) : undefined;
  return { status: response.statusCode, headers: response.headers, text: answer, json };
}

/** A simulator of a gateway, whose endpoint `shop` has this secret. `arrived` gives the bodies since it was last asked. */
export async function gatewayWithShop(gateway, secret, { answer, ...options } = {}) {
  const [sim, shop] = [await simulator({ gateway, ...options }), await handler(answer)];
  await sim.endpoints.add({ name: "shop", url: shop.url, secret });
  let seen = 0;
  async function arrived() {
    await sim.clock.advance("0s");
    const fresh = shop.requests.slice(seen);
    seen = shop.requests.length;
    return fresh.map((request) => ({ ...request, json: JSON.parse(request.body) }));
  }
  return { sim, shop, arrived };
}
