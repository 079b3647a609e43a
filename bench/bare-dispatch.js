// The least that sending can cost: the same signed requests from undici's `dispatch`, with nothing stored.
import { Client } from "undici";
import { newEventId, newPaymentId, newSecret } from "../dist/gateways/kasera/ids.js";
import { paymentPayload } from "../dist/gateways/kasera/payloads.js";
import { sign, unixSeconds, webhookHeaders } from "../dist/gateways/kasera/signature.js";
import { USER_AGENT } from "../dist/shared/package-info.js";

const CONCURRENCY = 10;

function events(count) {
  return Array.from({ length: count }, () => {
    const id = newEventId();
    const payment = { publicId: newPaymentId(), mode: "test", amount: 150_000, details: {} };
    return { id, body: JSON.stringify(paymentPayload(id, payment, "succeeded", Date.now())) };
  });
}

function sendAll(url, queue) {
  const { origin, pathname: path } = new URL(url);
  const secrets = [newSecret()];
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
        const headers = webhookHeaders(event.id, sign(secrets, unixSeconds(Date.now()), event.body), USER_AGENT);
        client.dispatch({ method: "POST", path, headers, body: event.body }, handler);
      }
      sendNext();
    });
  return Promise.all(Array.from({ length: CONCURRENCY }, worker));
}

process.on("message", async ({ urls, each }) => {
  const queue = events(each);
  const startedAt = performance.now();
  await Promise.all(urls.map((url) => sendAll(url, [...queue])));
  process.send(performance.now() - startedAt);
});
process.on("disconnect", () => process.exit());
