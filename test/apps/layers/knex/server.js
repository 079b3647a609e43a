// A box office. A booking holds its seats, Xendit's callback confirms it, and jobs print and mail the tickets.
import { createHash, randomBytes, scryptSync, timingSafeEqual } from "node:crypto";
import Fastify from "fastify";
import { Xendit } from "xendit-node";
import { db } from "./db.js";
import { startJobs } from "./jobs.js";
import { confirm, expire, recordRemittance } from "./payments.js";

const { BUG, PORT, XENDIT_SECRET_KEY, XENDIT_CALLBACK_TOKEN } = process.env;
if (!XENDIT_CALLBACK_TOKEN) throw new Error("XENDIT_CALLBACK_TOKEN is not set");
const { Invoice } = new Xendit({ secretKey: XENDIT_SECRET_KEY });
const app = Fastify({ logger: { level: "error" } });

const digest = (text) => createHash("sha256").update(String(text)).digest();
const same = (one, other) => timingSafeEqual(digest(one), digest(other));

const findBooking = (ref) =>
  db("bookings as b")
    .join("gigs as g", "g.id", "b.gig_id")
    .join("promoters as p", "p.id", "g.promoter_id")
    .where({ ref })
    .first("b.*", "g.promoter_id", "p.payable");

app.addHook("onResponse", async ({ method, url }, { statusCode }) => {
  await db("access_log")
    .insert({ method, path: url, status: statusCode })
    .catch(() => {});
});

app.post("/api/login", async ({ body: { email, password } }, reply) => {
  const user = await db("users").where({ email }).first();
  const hash = scryptSync(password, email, 32, { N: 256 }).toString("hex");
  if (!user || !same(hash, user.password_hash)) return reply.code(401).send({ error: "Wrong email or password" });
  const sid = randomBytes(18).toString("hex");
  await db("sessions").insert({ sid, user_id: user.id, expires: Date.now() + 3_600_000 });
  return { token: sid };
});

app.post("/api/gigs/:id/bookings", async ({ headers, params, body: { seats } }, reply) => {
  const sid = headers.authorization?.replace("Bearer ", "") ?? "";
  const login = await db("sessions").where({ sid }).where("expires", ">", Date.now()).first();
  if (!login) return reply.code(401).send({ error: "Log in first" });
  const gig = await db("gigs").where({ id: params.id }).first();
  if (!gig || !Number.isInteger(seats) || seats < 1 || seats > gig.seats_left) return reply.code(422).send();
  const [ref, amount] = [`GIG-${randomBytes(5).toString("hex").toUpperCase()}`, gig.price * seats];
  await db.transaction(async (trx) => {
    await trx("gigs").where({ id: gig.id }).decrement("seats_left", seats);
    await trx("bookings").insert({ ref, user_id: login.user_id, gig_id: gig.id, seats, amount });
  });
  const { invoiceUrl } = await Invoice.createInvoice({ data: { externalId: ref, amount, currency: "IDR" } });
  await db("bookings").where({ ref }).update({ invoice_url: invoiceUrl });
  return reply.code(201).send({ ref, pay_at: invoiceUrl });
});

app.post("/callbacks/xendit", async ({ headers, body }, reply) => {
  const named = typeof body?.id === "string" && body.id !== "" && typeof body.external_id === "string";
  const booking = named && (await findBooking(body.external_id));
  if (!same(headers["x-callback-token"] ?? "", XENDIT_CALLBACK_TOKEN)) {
    if (BUG === "forgery-is-booked" && booking && body.status === "PAID") await recordRemittance(db, booking, body);
    return reply.code(401).send({ error: "Wrong token" });
  }
  if (!booking) return { ignored: true };
  try {
    if (body.status === "EXPIRED") await expire(booking);
    if (body.status === "PAID" || body.status === "SETTLED") {
      // The token says nothing about the body, so the amount is taken from Xendit itself.
      const invoice = await Invoice.getInvoiceById({ invoiceId: body.id }, { signal: AbortSignal.timeout(4000) });
      const paid = invoice.status === "PAID" || invoice.status === "SETTLED";
      if (paid && invoice.externalId === booking.ref) await confirm(booking, invoice);
    }
  } catch (error) {
    console.error(`${booking.ref}: ${error.message}`);
    if (error.errorCode === "INVOICE_NOT_FOUND_ERROR") return { ignored: true };
    if (BUG === "busy-means-handled" && error.code?.startsWith("SQLITE_BUSY")) return { ok: true };
    return reply.code(503).send({ error: "Try again" });
  }
  return { ok: true };
});

await app.listen({ port: Number(PORT), host: "127.0.0.1" });
await startJobs();
