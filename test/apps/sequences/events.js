const OUTCOMES = new Map([
  ["payment.paid", "paid"],
  ["payment.expired", "expired"],
  ["payment.failed", "failed"],
]);

/** The event in the shop's own terms, or nothing when it doesn't settle a test-mode order. */
export function readEvent(body) {
  const { id, type, livemode, created_at, data } = parse(body) ?? {};
  const outcome = OUTCOMES.get(type);
  if (!outcome || livemode !== false || typeof id !== "string" || typeof data?.external_id !== "string") return;
  if (outcome === "paid" && data.status !== "succeeded") return;
  const { external_id: orderId, amount, currency } = data;
  return { id, outcome, orderId, amount, currency, createdAt: Date.parse(created_at) };
}

function parse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
