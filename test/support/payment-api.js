import { onTestFinished } from "vitest";
import { createShop } from "../../examples/shop/shop.js";
import { http } from "./servers.js";

export function paymentApi(sim, key = "kp_test_any") {
  const call = (method, path, body, headers) =>
    http(method, `${sim.url}/v1${path}`, {
      body,
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", ...headers },
    });
  return {
    call,
    create: async (body) => (await call("POST", "/transactions", { amount: 50_000, ...body })).json,
    get: async (path) => (await call("GET", path)).json,
  };
}

export async function exampleShop(baseUrl, webhookSecret) {
  const shop = createShop({ baseUrl, apiKey: "kp_test_example", webhookSecret });
  onTestFinished(() => shop.close());
  return shop.listen({ host: "127.0.0.1", port: 0 });
}
