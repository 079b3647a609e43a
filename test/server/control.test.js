import Ajv from "ajv";
import { expect, test } from "vitest";
import { connect, createSimulator } from "../../src/index.ts";
import { http, payAndDeliver, simulator, withShop } from "../support/servers.js";

test.each([
  [{ amout: 1 }, 422, "validation_failed", 'did you mean "amount"?'],
  [{ amount: 1.5 }, 422, "validation_failed", "amount: must be a whole number"],
  ["null", 422, "validation_failed", "body"],
  ["{oops", 422, "invalid_body", "not JSON"],
  [" ".repeat(1_100_000), 413, "body_too_large", "limit"],
])("bad body %# is refused in the provider's envelope, and changes nothing", async (body, status, code, message) => {
  const sim = await simulator();
  const answer = await http("POST", `${sim.url}/control/payments`, { body });
  expect(answer.status).toBe(status);
  expect(answer.json.error).toMatchObject({
    code,
    message: expect.stringContaining(message),
    request_id: answer.headers["x-request-id"],
  });
  expect((await sim.deliveries.list()).data).toEqual([]);
});

test.each(["application/json", "application/x-www-form-urlencoded"])(
  "a body sent as %s is JSON, and may be empty",
  async (type) => {
    const sim = await simulator();
    const post = (body) => http("POST", `${sim.url}/control/payments`, { body, headers: { "Content-Type": type } });
    expect([(await post({ amount: 5 })).status, (await post("")).status]).toEqual([201, 201]);
  },
);

test.each([
  ["a foreign Host", "GET", { Host: "evil.example" }, 403],
  ["a Host that only starts like ours", "GET", { Host: "localhost.evil.example" }, 403],
  ["Docker's name for the host", "POST", { Host: "host.docker.internal:7733" }, 201],
  ["a write from another site", "POST", { Origin: "https://evil.example" }, 403],
  ["a write from another localhost port", "POST", { Origin: "http://127.0.0.1:1" }, 403],
  ["a write from a sandboxed page", "POST", { Origin: "null" }, 403],
  ["a write from our own page", "POST", { Host: "localhost:7733", Origin: "http://localhost:7733" }, 201],
])("without a token, %s", async (_, method, headers, status) => {
  const sim = await simulator();
  const answer = await http(method, `${sim.url}/control/${method === "GET" ? "clock" : "payments"}`, { headers });
  expect(answer.status).toBe(status);
  expect(answer.headers["x-frame-options"]).toBe("DENY");
});

test("a token is always enforced, and then any Host is fine", async () => {
  const sim = await simulator({ token: "t0ken" });
  for (const path of ["/control/health", "/control/stream", "/control/openapi.json", "/%63ontrol/endpoints"]) {
    expect((await http("GET", `${sim.url}${path}`)).status).toBe(401);
  }
  await expect(connect(sim.url, { token: "other" }).health()).rejects.toMatchObject({ code: "unauthorized" });
  const headers = { Authorization: "Bearer t0ken", Host: "simulator:7733" };
  expect((await http("GET", `${sim.url}/control/health`, { headers })).status).toBe(200);
});

test("any address but loopback needs a token", async () => {
  await expect(createSimulator({ host: "0.0.0.0" })).rejects.toMatchObject({ code: "token_required" });
});

test("the OpenAPI document describes the routes, and answers match it", async () => {
  const { sim } = await withShop();
  const { paths } = (await http("GET", `${sim.url}/control/openapi.json`)).json;
  const { requestBody, responses: gives } = paths["/control/endpoints"].post;
  expect(requestBody.content["application/json"].schema).toMatchObject({
    required: ["name"],
    properties: { mode: { enum: ["test", "live"] } },
  });
  expect(gives[201].content["application/json"].schema.required).toContain("secret");
  await sim.faults.add("shop", { kind: "status", times: 1 });
  const delivery = await payAndDeliver(sim);
  const billing = await simulator({ gateway: "stripe" });
  const ids = { endpoints: "shop", payments: delivery.payment_id, deliveries: delivery.id, events: delivery.event_id };
  ids.subscriptions = (await billing.subscriptions.create()).id;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const readable = Object.entries(paths).filter(([, { get }]) => get);
  for (const [path, { get }] of readable) {
    const { url } = path.includes("subscriptions") ? billing : sim;
    const { json } = await http("GET", url + path.replace("{id}", ids[path.split("/")[2]]));
    ajv.validate(get.responses[200].content["application/json"].schema, json);
    expect(ajv.errors, path).toBeNull();
  }
  expect(readable.length).toBeGreaterThan(12);
});
