import Ajv from "ajv/dist/2020.js";
import { expect, onTestFinished } from "vitest";
import { createShop } from "../../examples/shop/shop.js";
import { http } from "./servers.js";

export const refusal = (status, code) => ({ status, json: { error: { code } } });

export function paymentApi(sim, key = "kp_test_any", inspect = () => {}) {
  async function call(method, path, body, headers) {
    const answer = await http(method, `${sim.url}/v1${path}`, {
      body,
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json", ...headers },
    });
    inspect(method, path, answer);
    return answer;
  }
  return {
    call,
    create: async (body) => (await call("POST", "/transactions", { amount: 50_000, ...body })).json,
    get: async (path) => (await call("GET", path)).json,
  };
}

/** Like `paymentApi`, and each answer has to agree with the served OpenAPI document. */
export async function documentedApi(sim, key) {
  const { paths } = (await http("GET", `${sim.url}/v1/openapi.json`)).json;
  const ajv = new Ajv({ validateFormats: false });
  return paymentApi(sim, key, (method, path, { status, json }) => {
    const route = `/v1${path.replace(/\?.*/, "").replace(/(?<=\w)\/.+/, "/{id}")}`;
    const { responses } = paths[route][method.toLowerCase()];
    expect(Object.keys(responses)).toContain(String(status));
    ajv.validate(responses[status].content["application/json"].schema, json);
    expect(ajv.errors).toBeNull();
  });
}

export async function exampleShop(baseUrl, webhookSecret) {
  const shop = createShop({ baseUrl, apiKey: "kp_test_example", webhookSecret });
  const count = shop.db.prepare("SELECT count(*) FROM shipments WHERE order_id = ?").pluck();
  shop.get("/shipments", ({ query }) => String(count.get(String(query.external_id))));
  onTestFinished(() => shop.close());
  return shop.listen({ host: "127.0.0.1", port: 0 });
}
