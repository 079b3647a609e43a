// A correct handler, written apart from the reference receiver, that can be given exactly one fault.
import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";

export const SECRET = "whsec_testshop";

const hmac = (text, secret = SECRET) => createHmac("sha256", secret).update(text).digest("hex");
const answer = (status, text = "") => new Response(text, { status });

function isAuthentic(fault, headers, body) {
  const header = headers.get("kasera-signature-v1");
  if (fault === "unsigned" && !header) return true;
  if (fault === "legacy-downgrade" && headers.get("kasera-signature") === hmac(body) && !header) return true;
  if (fault === "legacy-fallback" && headers.get("kasera-signature") === hmac(body)) return true;
  const entries = (header ?? "").split(",").map((entry) => entry.split("="));
  const t = entries.find(([key]) => key === "t")?.[1];
  if (!/^\d+$/.test(t)) return false;
  const age = Date.now() / 1000 - t;
  const tolerance = fault === "clock-skew" ? 60 : 300;
  if ((age > tolerance && fault !== "stale") || (age < -tolerance && fault !== "future")) return false;

  let signatures = entries.filter(([key]) => key === "v1").map(([, value]) => Buffer.from(value ?? ""));
  if (fault === "rotation") signatures = signatures.slice(0, 1);
  if (fault === "rotation-last") signatures = signatures.slice(-1);
  let signed = body;
  try {
    if (fault === "raw-body") signed = JSON.stringify(JSON.parse(body));
  } catch {}
  if (fault === "wrong-secret" && header.endsWith(hmac(`${t}.${body}`, ""))) return true;
  if (
    fault === "tampered" &&
    header.endsWith(hmac(`${t}.${body.replace(/(?<="amount":)\d+/, (amount) => amount - 1)}`))
  )
    return true;
  const expected = Buffer.from(hmac(`${t}.${signed}`));
  return signatures.some(
    (given) => (fault === "malformed-header" || given.length === expected.length) && timingSafeEqual(given, expected),
  );
}

export function createTestShop(fault, { rejection = 401, beforeWork, confirm, isLive = false } = {}) {
  const orders = new Map();
  const seen = new Set();
  const state = { isDown: false };

  async function onPaid(key, event, order) {
    if (confirm && !(await confirm(event))) return answer(503, "the provider disagrees");
    if (fault === "takes-retry-for-duplicate") {
      if (seen.has(key)) return answer(200);
      seen.add(key);
    }
    if (state.isDown) return answer(fault === "dependency-down" ? 200 : 503);
    const isGuarded = fault !== "no-guard" && fault !== "takes-retry-for-duplicate";
    if (isGuarded && seen.has(key)) return answer(fault === "refuses-duplicates" ? 409 : 200);
    if (fault === "concurrent-duplicate") await beforeWork(event);
    seen.add(key);
    if (fault === "event-order" && order.hasExpired) return answer(200);
    const isDue = (event.data.amount === order.amount || fault === "wrong-amount") && event.data.currency === "IDR";
    const isRepeatable = ["no-guard", "concurrent-duplicate", "header-id", "signature-guard"].includes(fault);
    if (fault !== "genuine" && isDue && (order.effects === 0 || isRepeatable)) order.effects++;
    return answer(200);
  }

  async function onWebhook(request) {
    const body = await request.text();
    if (!isAuthentic(fault, request.headers, body)) return answer(rejection, "bad signature");
    let event;
    try {
      event = JSON.parse(body);
    } catch {
      return answer(fault === "broken-payload" ? 500 : 400);
    }
    if (fault === "stale-body" && Date.now() - Date.parse(event.created_at) > 300_000) return answer(400, "too old");
    if (fault === "extra-fields" && Object.keys(event).length > 5) return answer(422, "unknown field");
    if (event?.type === "test.ping") return answer(fault === "ping" ? 400 : 200);
    if (fault !== "ignores-type" && !["payment.paid", "payment.expired", "payment.failed"].includes(event?.type))
      return answer(fault === "unknown-event" && event?.type ? 400 : 200);
    if (typeof event.id !== "string" || !Number.isInteger(event.data?.amount)) return answer(400);

    const order = orders.get(event.data.external_id);
    if (!order) return answer(fault === "unknown-order" ? 404 : 200);
    if (event.livemode !== isLive || (event.type === "payment.paid" && event.data.status !== "succeeded"))
      return answer(200);
    if (event.type === "payment.expired") order.hasExpired = true;
    if (event.type === "payment.expired" && fault === "revokes") order.effects = 0;
    const countsAsPaid = fault === "ignores-type" || (fault === "not-paid" && event.type === "payment.failed");
    if (event.type !== "payment.paid" && !countsAsPaid) return answer(200);
    const guardHeader = { "header-id": "kasera-event-id", "signature-guard": "kasera-signature-v1" }[fault];
    return onPaid(guardHeader ? request.headers.get(guardHeader) : event.id, event, order);
  }

  const newOrder = () => {
    const order = { external_id: `order-${randomUUID()}`, amount: 75_000 };
    orders.set(order.external_id, { ...order, effects: 0 });
    return order;
  };
  const probe = ({ external_id }) => orders.get(external_id)?.effects ?? 0;

  function fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/orders") return Response.json(newOrder());
    if (pathname === "/effects") return Response.json(probe({ external_id: searchParams.get("external_id") }));
    if (pathname === "/break" || pathname === "/repair") {
      state.isDown = pathname === "/break";
      return answer(200);
    }
    return pathname === "/webhook" ? onWebhook(request) : answer(404, "no such page");
  }
  return { fetch, newOrder, probe, state };
}
