import { randomUUID } from "node:crypto";
import { createServer as createHttpsServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { Readable } from "node:stream";
import selfsigned from "selfsigned";
import { expect, test } from "vitest";
import { serve } from "../support/processes.js";
import { closedPortUrl, HANG, handler, listening, payAndDeliver, simulator, tempFile } from "../support/servers.js";

async function attemptAt(url, options) {
  const sim = await simulator(options);
  await sim.endpoints.add({ name: "shop", url });
  const delivery = await payAndDeliver(sim);
  return { sim, status: delivery.status, ...delivery.attempts[0] };
}

test.each(["127.0.0.1", "::1"])("localhost, with no scheme, reaches a handler bound only to %s", async (host) => {
  const { port } = await handler(200, { host });
  expect(await attemptAt(`localhost:${port}/hook`)).toMatchObject({
    status_code: 200,
    url: `http://localhost:${port}/hook`,
  });
});

test.each(["/a/b/", "//a/../b", "/hook?x=1&y=%2F&z='q'", "/hook?"])("%s is sent exactly", async (path) => {
  const { port, requests } = await handler();
  await attemptAt(`127.0.0.1:${port}${path}`);
  expect(requests[0].url).toBe(path);
});

test("user:pass@ becomes Basic auth, and the password is shown nowhere", async () => {
  const { port, requests } = await handler();
  const { sim, ...attempt } = await attemptAt(`http://me:hunter%402@127.0.0.1:${port}/`);
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:hunter@2")}`);
  expect(JSON.stringify([attempt, await sim.endpoints.list()])).not.toMatch(
    new RegExp(`hunter|${btoa("me:hunter@2")}`),
  );
});

test("a redirect fails, isn't followed, and its Location is logged", async () => {
  const { url, requests } = await handler((_, response) => void response.writeHead(308, { Location: "/hook/" }).end());
  expect(await attemptAt(url)).toMatchObject({ status: "retrying", status_code: 308, location: "/hook/" });
  expect(requests).toHaveLength(1);
});

test("a refused connection says what to check", async () => {
  const { error } = await attemptAt((await closedPortUrl()).replace("127.0.0.1", "localhost"));
  expect(error).toEqual({ code: "connection_refused", message: expect.stringMatching(/is running.*container/) });
});

async function selfSignedHandler() {
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 2, value: "localhost" }] }];
  const pems = await selfsigned.generate([{ name: "commonName", value: randomUUID() }], {
    algorithm: "sha256",
    extensions,
  });
  const { port } = await handler(200, {
    create: (listener) => createHttpsServer({ key: pems.private, cert: pems.cert }, listener),
  });
  return { url: `https://localhost:${port}/`, ca_file: tempFile("ca.pem", pems.cert) };
}

test("ca_file and NODE_EXTRA_CA_CERTS are both trusted", async () => {
  const [one, other] = [await selfSignedHandler(), await selfSignedHandler()];
  const config = tempFile("hookladder.yaml", JSON.stringify({ ca_file: one.ca_file }));
  const server = await serve(["--config", config], { env: { NODE_EXTRA_CA_CERTS: other.ca_file } });
  for (const [name, { url }] of Object.entries({ one, other })) {
    await server.cli("endpoints", "add", name, url);
    expect((await server.cli("endpoints", "ping", name)).code).toBe(0);
  }
});

test("a self-signed certificate names ca_file, which then trusts it", async () => {
  const { url, ca_file } = await selfSignedHandler();
  expect((await attemptAt(url)).error).toEqual({ code: "tls_untrusted", message: expect.stringContaining("ca_file") });
  expect(await attemptAt(url, { ca_file })).toMatchObject({ status: "delivered" });
});

function* forever(chunk) {
  for (;;) yield chunk;
}

test.each([
  ["hangs", HANG],
  ["stalls in its body", (_, response) => void response.writeHead(200).write("o")],
  ["drips", (_, response) => void Readable.from(forever(".")).pipe(response)],
  ["never ends its body", (_, response) => void Readable.from(forever("x".repeat(65536))).pipe(response)],
])("a handler that %s costs one deadline", async (_, answer) => {
  const { url, requests } = await handler(answer);
  expect(await attemptAt(url, { deadline: "500ms" })).toMatchObject({
    status: "retrying",
    status_code: null,
    error: { code: "timeout" },
  });
  expect(requests.length).toBeLessThan(2);
});

test("only the start of a long answer is kept", async () => {
  const { url } = await handler((_, response) => void response.end("x".repeat(5_000_000)));
  const { status, response_body, response_truncated } = await attemptAt(url);
  expect([status, response_body.length, response_truncated]).toEqual(["delivered", 16384, true]);
});

test.each([
  ["connection_reset", (socket) => socket.destroy()],
  ["invalid_response", (socket) => socket.end("hello\r\n\r\n")],
])("%s has its own code", async (code, onData) => {
  const { url } = await listening(createTcpServer((socket) => socket.once("data", () => onData(socket))));
  expect((await attemptAt(url)).error.code).toBe(code);
});

test("a handler that closes a connection just as it is reused causes no failure, and every request is logged", async () => {
  const used = new WeakSet();
  const shop = await handler((_, { socket }) => {
    if (used.has(socket)) return void socket.destroy();
    used.add(socket);
    return 200;
  });
  const sim = await simulator();
  await sim.endpoints.add({ name: "shop", url: shop.url });
  await sim.payBatch({ count: 150 });
  await sim.clock.advance("0s");

  const { data } = await sim.deliveries.list({ limit: 1000 });
  const details = await Promise.all(data.map(({ id }) => sim.deliveries.get(id)));
  expect(data.filter(({ status, attempt_count }) => status === "delivered" && attempt_count === 1)).toHaveLength(150);
  expect(details.flatMap(({ attempts }) => attempts)).toHaveLength(shop.requests.length);
});

test("a crash in mid-answer on a reused connection spends a rung", async () => {
  const used = new WeakSet();
  const shop = await handler((_, response) => {
    if (!used.has(response.socket)) return used.add(response.socket) && 200;
    shop.answer = 200;
    return void response.socket.end("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nha");
  });
  const sim = await simulator({ concurrency: 1 });
  await sim.endpoints.add({ name: "shop", url: shop.url });
  await sim.payBatch({ count: 60 });
  await sim.clock.advance("0s");
  expect([(await sim.deliveries.summary()).counts, shop.requests.length]).toMatchObject([
    { retrying: 1, delivered: 59 },
    60,
  ]);
});
