// A burst reuses its sockets. Whatever the handler answers, the log has to read as it does on a new one.

import { createServer } from "node:net";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parseTarget } from "../../src/shared/target.ts";
import { Sender } from "../../src/transport/sender.ts";
import { listening } from "../support/servers.js";

const OK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
const CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
const withBody = (body, headers = "") => `HTTP/1.1 500 Oops\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`;
const CLOSE = null;

/** What became of a request that was answered with `parts`, after `before` everyday answers. */
async function exchange(parts, before, request = { headers: { "X-Note": "a b" }, body: '{"name":"Dewi é"}' }) {
  const heard = [];
  const server = createServer({ noDelay: true }, (socket) =>
    socket.on("data", async (bytes) => {
      for (const part of heard.push(bytes.toString()) === before + 1 ? parts : [OK]) {
        if (part === CLOSE) socket.end();
        else await new Promise((done) => socket.write(part, "latin1", () => setImmediate(() => setImmediate(done))));
      }
    }),
  );
  const { url, port } = await listening(server);
  const sender = new Sender(parseTarget(url.replace("//", "//user:pass@")), { deadlineMs: 60_000, publicOnly: false });
  for (let count = 0; count < before; count++) await sender.request({ headers: {}, body: "{}" });
  const { status, body, truncated, location, error } = await sender.request(request);
  const next = await sender.request({ headers: {}, body: "{}" });
  sender.abort();
  const sent = heard[before].replace(String(port), "PORT").replace(/connection: .*\r\n/, "");
  return { status, body, truncated, location, error: error?.code, sent, next: next.status };
}

test.each(
  Object.entries({
    "an empty body": [OK],
    "UTF-8": [withBody(Buffer.from("gagal é").toString("latin1"))],
    "another charset": [withBody("gagal \xe9", "Content-Type: text/plain; charset=latin1\r\n")],
    gzip: [withBody(gzipSync("packed").toString("latin1"), "Content-Encoding: gzip\r\n")],
    "no content": ["HTTP/1.1 204 No Content\r\n\r\n"],
    "no chunk": [`${CHUNKED}0\r\n\r\n`],
    "one chunk": [`${CHUNKED}2\r\nok\r\n0\r\n\r\n`],
    "two chunks": [`${CHUNKED}1\r\no\r\n1\r\nk\r\n0\r\n\r\n`],
    "chunks that come apart": [CHUNKED, "2\r\nok\r\n", "0\r\n\r\n"],
    "a head that comes apart": ["HTTP/1.1 20", "1 Created\r\nContent-Length: 2\r\n\r\no", "k"],
    "a large body": [withBody("x".repeat(300_000))],
    "a redirect": ["HTTP/1.1 302 Found\r\nLocation: /login\r\nContent-Length: 0\r\n\r\n"],
    "early hints": [`HTTP/1.1 103 Early Hints\r\n\r\n${OK}`],
    "a body that ends with the connection": ["HTTP/1.0 200 OK\r\n\r\nok", CLOSE],
    "a last answer": [withBody("bye", "Connection: close\r\n"), CLOSE],
    "a body that is cut": ["HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok", CLOSE],
    "two lengths": [withBody("ok", "Content-Length: 1\r\n")],
    "a length and chunks": [withBody("0\r\n\r\n", "Transfer-Encoding: chunked\r\n")],
    "a bad chunk size": [`${CHUNKED}-5\r\nok\r\n0\r\n\r\n`],
    "no HTTP": ["SSH-2.0-OpenSSH\r\n"],
    "huge headers": [withBody("", `X-Big: ${"x".repeat(300_000)}\r\n`)],
  }),
)("%s reads the same in a burst", async (_, parts) => {
  const alone = await exchange(parts, 0);
  expect(alone.next).toBe(200);
  expect(await exchange(parts, 25)).toEqual(alone);
});

test.each(["a\r\nX-Forged: 1", "é"])("the header value %j fares the same in a burst", async (value) => {
  const request = { headers: { "X-Note": value }, body: "{}" };
  expect(await exchange([OK], 25, request)).toEqual(await exchange([OK], 0, request));
});
