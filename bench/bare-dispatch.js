// The least that sending can cost: the same signed requests from undici's `dispatch`, with nothing stored.

import { createHmac } from "node:crypto";
import { Client } from "undici";
import { gateway, paidEvent } from "./events.js";

const CONCURRENCY = 10;

const hmac = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");

/** By hand, so that the baseline doesn't pay for the product's way of describing any signature. */
function signedHeaders(secret, { id, body }) {
  const t = Math.floor(Date.now() / 1000);
  return {
    "Content-Type": "application/json",
    "User-Agent": "hookladder/bench",
    "Kasera-Event-Id": id,
    "Kasera-Signature-V1": `t=${t},v1=${hmac(secret, `${t}.${body}`)}`,
    "Kasera-Signature": hmac(secret, body),
  };
}

function sendAll(url, queue) {
  const { origin, pathname: path } = new URL(url);
  const secret = gateway.signer.newSecret();
  const worker = () =>
    new Promise((resolve, reject) => {
      const client = new Client(origin);
      const handler = {
        onRequestStart() {},
        onResponseStart() {},
        onResponseData() {},
        onResponseEnd: sendNext,
        onResponseError: (_, error) => reject(error),
      };
      function sendNext() {
        const event = queue.pop();
        if (!event) return resolve(client.close());
        const headers = signedHeaders(secret, event);
        client.dispatch({ method: "POST", path, headers, body: event.body }, handler);
      }
      sendNext();
    });
  return Promise.all(Array.from({ length: CONCURRENCY }, worker));
}

process.on("message", async ({ urls, each }) => {
  const queue = Array.from({ length: each }, paidEvent);
  const startedAt = performance.now();
  await Promise.all(urls.map((url) => sendAll(url, [...queue])));
  process.send(performance.now() - startedAt);
});
process.on("disconnect", () => process.exit());
