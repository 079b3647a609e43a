import { loadGateway } from "../dist/gateways/list.js";

export const gateway = await loadGateway();

export function paidEvent() {
  const payment = { publicId: gateway.ids.payment.make(), mode: "test", amount: 150_000, currency: "IDR", details: {} };
  const [{ id, payload }] = gateway.model.events(payment, "succeeded", Date.now());
  return { id, body: gateway.format.encode(payload) };
}
