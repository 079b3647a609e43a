// `node test/store/record.js RELEASE FOLDER` has a built release write a fixture for each gateway, with its readings.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { callApi, carryOn, PUBLIC_URL, readAll } from "./readings.js";

const [release, folder] = process.argv.slice(2);
const { createSimulator } = await import(resolve(release, "dist/index.js"));

const PROFILE = `name: partner
signature: { algorithm: hmac-sha256, header: X-Signature }
events:
  paid: { body: { status: PAID, order: "{external_id}" } }
  expired: { body: { status: EXPIRED, order: "{external_id}" } }
`;

const basic = (key) => `Basic ${btoa(`${key}:`)}`;

/** Each uses its gateway's own API. `keep` makes a call that is made again for the readings. */
const API_WORK = {
  async kasera(sim, { keep }) {
    const open = await keep("/v1/transactions", { amount: 50_000 }, "open");
    const { payment_id } = await sim.pay({ method: "card" });
    await keep("/v1/refunds", { transaction_id: payment_id, amount: 1000 }, "refund");
    await sim.refunds.next("unresolved");
    await keep("/v1/refunds", { transaction_id: payment_id, amount: 2000 }, "unresolved");
    const paid = await keep("/v1/transactions", { amount: 60_000 }, "paid");
    await sim.payments.settle(paid.id);
    await sim.payments.cancel((await sim.payments.create()).id);
    await keep(`/v1/transactions/${open.id}`);
  },
  async stripe(sim, { keep }) {
    const open = await keep("/v1/payment_intents", { amount: 2000, currency: "usd" }, "open");
    const paid = await keep("/v1/payment_intents", { amount: 3000, currency: "usd" }, "paid");
    await sim.payments.settle(paid.id);
    const refund = await keep("/v1/refunds", { payment_intent: paid.id, amount: 1000 }, "refund");
    await keep(`/v1/payment_intents/${open.id}`);
    await keep(`/v1/refunds/${refund.id}`);
  },
  async midtrans(sim, { keep, call }) {
    const transaction_details = { order_id: "waiting", gross_amount: 50_000 };
    await call("/v2/charge", { payment_type: "bank_transfer", bank_transfer: { bank: "bca" }, transaction_details });
    await sim.pay({ external_id: "card", method: "credit_card" });
    await sim.pay({ external_id: "refunded", method: "qris" });
    await keep("/v2/refunded/refund", { refund_key: "refund", amount: 1000 });
    for (const order of ["waiting", "card"]) await keep(`/v2/${order}/status`);
  },
  async xendit(sim, { keep }) {
    const open = await keep("/v2/invoices", { external_id: "open", amount: 50_000 }, "open");
    const paid = await keep("/v2/invoices", { external_id: "paid", amount: 60_000 }, "paid");
    await sim.payments.settle(paid.id);
    await keep("/refunds", { invoice_id: paid.id, amount: 1000, reason: "CANCELLATION" }, "refund");
    await keep(`/v2/invoices/${open.id}`);
  },
};

const AUTHORIZATION = {
  kasera: "Bearer kp_test_any",
  stripe: "Bearer sk_test_any",
  midtrans: basic("SB-Mid-server-any"),
  xendit: basic("xnd_development_any"),
};

async function fill(sim, name, origin) {
  for (const endpoint of ["sound", "failing", "held"])
    await sim.endpoints.add({ name: endpoint, url: `${origin}/${endpoint}` });
  await sim.pay({ external_id: "first" });
  await sim.endpoints.disable("held");
  if ((await sim.gateway()).ping_type) await sim.endpoints.ping("failing");
  for (const expires_in of ["2h", "1m", "30m", "30m"]) await sim.payments.create({ expires_in });

  const calls = [];
  const isForm = name === "stripe";
  const requestOf = (path, body, key) => ({
    method: body ? "POST" : "GET",
    path,
    body: body && (isForm ? String(new URLSearchParams(body)) : JSON.stringify(body)),
    headers: {
      Authorization: AUTHORIZATION[name],
      ...(body && { "Content-Type": isForm ? "application/x-www-form-urlencoded" : "application/json" }),
      ...(key && { "Idempotency-Key": key }),
    },
  });
  const call = async (...given) => (await callApi(sim, requestOf(...given))).json;
  const keep = (...given) => calls.push(requestOf(...given)) && call(...given);
  await API_WORK[name]?.(sim, { call, keep });
  await sim.clock.advance("90s");
  return calls;
}

const handler = createServer(({ url }, response) => response.writeHead(url === "/failing" ? 503 : 200).end());
await once(handler.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${handler.address().port}`;
const scratch = mkdtempSync(join(tmpdir(), "hookladder-"));
const profile = join(scratch, "partner.yaml");
writeFileSync(profile, PROFILE);

for (const name of [...Object.keys(API_WORK), "standard", "profile"]) {
  const db = join(scratch, `${name}.db`);
  const options = { db, gateway: name === "profile" ? profile : name, public_url: PUBLIC_URL };
  const writer = await createSimulator(options);
  const calls = await fill(writer, name, origin);
  await writer.close();
  writeFileSync(join(folder, `${name}.db.gz`), gzipSync(readFileSync(db)));

  const sim = await createSimulator(options);
  const [stored, later] = [await readAll(sim, calls), await carryOn(sim, origin)];
  await sim.close();
  const readings = { profile: name === "profile" ? PROFILE : undefined, calls, stored, later };
  writeFileSync(join(folder, `${name}.json.gz`), gzipSync(JSON.stringify(readings)));
}
handler.close();
rmSync(scratch, { recursive: true });
