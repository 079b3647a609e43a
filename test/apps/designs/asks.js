// Reads no signature. It takes an event as a hint to ask the gateway, and goes by the answer.
import { bug } from "./bugs.js";
import { orderOf, PRICE, ship, transaction } from "./store.js";

const { HOOKLADDER_URL, HOOKLADDER_API_KEY } = process.env;

async function lookUp(id) {
  const answer = await fetch(`${HOOKLADDER_URL}/v1/transactions/${encodeURIComponent(id)}`, {
    headers: { authorization: `Bearer ${HOOKLADDER_API_KEY}` },
    signal: AbortSignal.timeout(4000),
  }).catch((error) => (bug("cut-connection-means-unpaid") ? new Response("{}") : Promise.reject(error)));
  if (!answer.ok && answer.status !== 404) throw new Error("The gateway is away.");
  return answer.json();
}

export async function onEvent(event) {
  if (!event) return 400;
  const { data } = event;
  if (!data?.payment_request_id) return 200;
  const payment = await lookUp(data.payment_request_id).catch((error) =>
    bug("believes-body-when-api-is-down") ? data : Promise.reject(error),
  );
  const order = (bug("order-comes-from-body") ? data : payment).external_id;
  const isPaid = payment.status === "succeeded" || bug("any-answer-means-paid");
  if (isPaid && payment.amount === PRICE && payment.currency === "IDR" && orderOf(order))
    await transaction(() => ship(order));
  return 200;
}
