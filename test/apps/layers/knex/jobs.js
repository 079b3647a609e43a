import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { db, enqueue } from "./db.js";

const { BUG, RESEND_API_KEY, RESEND_BASE_URL = "https://api.resend.com" } = process.env;

export async function mailTickets(bookingId, key = `tickets/${bookingId}`) {
  if (!RESEND_API_KEY) return;
  const { email, ref } = await db("bookings as b")
    .join("users as u", "u.id", "b.user_id")
    .where("b.id", bookingId)
    .first();
  const barcodes = await db("tickets").where({ booking_id: bookingId }).orderBy("barcode").pluck("barcode");
  const answer = await fetch(`${RESEND_BASE_URL}/emails`, {
    method: "POST",
    headers: { authorization: `Bearer ${RESEND_API_KEY}`, "content-type": "application/json", "idempotency-key": key },
    body: JSON.stringify({ from: "box@gigs.example", to: email, subject: `Tickets ${ref}`, text: barcodes.join("\n") }),
    signal: AbortSignal.timeout(5000),
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(`Resend answered ${answer.status}: ${text}`);
}

async function printTickets(trx, bookingId) {
  const { seats } = await trx("bookings").where({ id: bookingId }).first();
  await trx("tickets").insert(Array.from({ length: seats }, () => ({ barcode: randomUUID(), booking_id: bookingId })));
}

const finish = (trx, { id }) => trx("jobs").where({ id }).whereNot({ state: "done" }).update({ state: "done" });

const KINDS = {
  async tickets(job, { bookingId }) {
    if (BUG === "mail-retry-reprints") {
      await db.transaction((trx) => printTickets(trx, bookingId));
      await mailTickets(bookingId);
      return finish(db, job);
    }
    await db.transaction(async (trx) => {
      if (!(await finish(trx, job))) return;
      await printTickets(trx, bookingId);
      await enqueue(trx, "mail", { bookingId });
    });
  },
  async mail(job, { bookingId }) {
    await mailTickets(bookingId);
    await finish(db, job);
  },
};

async function runDue(kind) {
  const jobs = await db("jobs").where({ kind, state: "waiting" }).where("run_at", "<=", Date.now()).limit(50);
  for (const job of jobs) {
    try {
      await KINDS[kind](job, JSON.parse(job.args));
    } catch (error) {
      const tries = job.tries + 1;
      const run_at = Date.now() + Math.min(tries * 150, 1000);
      await db("jobs").where({ id: job.id }).update({ tries, run_at, error: error.message });
    }
  }
}

// One loop for each kind, so that slow mail never holds up tickets.
export function startJobs() {
  return Promise.all(
    Object.keys(KINDS).map(async (kind) => {
      if (BUG === "start-clears-queue") await db("jobs").where({ kind, state: "waiting" }).delete();
      for (;;) {
        await runDue(kind).catch((error) => console.error(`${kind}: ${error.message}`));
        await sleep(100);
      }
    }),
  );
}
