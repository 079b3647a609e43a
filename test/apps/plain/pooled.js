// A shop on any database, through Knex. WAY has the words for how it differs from a sound one.
import Fastify from "fastify";
import knex from "knex";
import pg from "pg";
import { isAuthentic } from "../../../examples/shop/signature.js";

const { DATABASE, PORT, SECRET, WAY = "" } = process.env;
const has = (word) => WAY.split(" ").includes(word);
const client = { postgres: "pg", mysql: "mysql2" }[DATABASE.split(":")[0]];
const db = knex(
  client
    ? { client, connection: DATABASE, log: { warn() {} } }
    : { client: "better-sqlite3", connection: { filename: DATABASE }, useNullAsDefault: true },
);
if (!client)
  await db.raw("PRAGMA journal_mode = WAL").then(() => db.raw(`PRAGMA busy_timeout = ${has("patient") ? 60_000 : 0}`));
if (has("idle-client")) await new pg.Client(DATABASE).connect();

if (!(await db.schema.hasTable("goods"))) {
  await db.schema
    .createTable("orders", (table) => [table.string("id", 40).primary(), table.string("status", 9)])
    .createTable("parcels", (table) => [table.increments(), table.string("order_id", 40)])
    .createTable("goods", (table) => [table.increments(), table.integer("on_hand")]);
  await db("goods").insert({ on_hand: 0 });
}

let isDown = false;

async function fulfil(trx, id) {
  if (isDown) throw new Error("The database is down.");
  const unpaid = { id, status: "unpaid" };
  if (has("looks-first") && !(await trx("orders").where(unpaid).first())) return false;
  if (
    !(await trx("orders")
      .where(has("looks-first") ? { id } : unpaid)
      .update({ status: "paid" }))
  )
    return false;
  await trx("parcels").insert({ order_id: id });
  await trx("goods").where({ id: 1 }).decrement("on_hand");
  return true;
}

async function notify(id) {
  if (has("mails")) {
    const { createTransport } = await import("nodemailer");
    const mail = {
      from: "shop@example.com",
      to: "buyer@example.com",
      subject: "Terima kasih 🌺",
      text: has("nameless") ? "" : id,
    };
    await createTransport(process.env.SMTP_URL).sendMail(mail);
  }
  if (has("calls")) {
    const headers = has("keyed") ? { "Idempotency-Key": id } : {};
    const answer = await fetch(`${has("plain-http") ? "http" : "https"}://courier.example/v1/pickups`, {
      method: "POST",
      headers,
      body: JSON.stringify({ id }),
    });
    console.log("courier", answer.status, await answer.text());
    if (!answer.ok) throw new Error("The courier is down.");
  }
}

const app = Fastify();
app.removeAllContentTypeParsers();
app.addContentTypeParser("*", { parseAs: "buffer" }, async (_, body) => body);

app.post("/orders", async () => {
  const id = crypto.randomUUID();
  await db("orders").insert({ id, status: "unpaid" });
  return { external_id: id, amount: 5000 };
});

app.post("/webhook", async ({ headers, body }, reply) => {
  if (!SECRET || !isAuthentic(SECRET, headers["kasera-signature-v1"], body)) return reply.code(401).send();
  const { type, livemode, data } = await Promise.resolve(body)
    .then(JSON.parse)
    .catch(() => ({}));
  const { external_id: id, amount, currency, status = "succeeded" } = data ?? {};
  if (type !== "payment.paid" || livemode || amount !== 5000 || currency !== "IDR" || status !== "succeeded")
    return "ignored";
  const work = async (trx) => (await fulfil(trx, id)) && (has("notifies-first") ? notify(id) : true);
  const isNew = await (has("no-transaction") ? work(db) : db.transaction(work)).catch((error) => {
    if (!has("swallows")) throw error;
  });
  if (isNew || (has("notifies-again") && (await db("orders").where({ id }).first()))) await notify(id).catch(() => {});
  return "done";
});

// For comparing with hooks.
const count = async (query) => Number((await query.count({ n: "*" }))[0].n);
app.get("/probe/:id", async ({ params: { id } }) => ({
  effects: await count(db("parcels").where({ order_id: id })),
  state: (await db("orders").where({ id }).first())?.status,
}));
app.get("/books", async (_, reply) =>
  reply.code((await db("goods").first()).on_hand === -(await count(db("parcels"))) ? 200 : 500).send(),
);
app.post("/database/:state", ({ params }) => (isDown = params.state === "down"));

await app.listen({ host: "127.0.0.1", port: Number(PORT) });
