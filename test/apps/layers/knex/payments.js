import { randomUUID } from "node:crypto";
import { db, enqueue } from "./db.js";
import { mailTickets } from "./jobs.js";

const { BUG } = process.env;

const note = (trx, booking, text) => trx("booking_notes").insert({ booking_id: booking.id, note: text });
const addCashback = (trx, { user_id, amount }) =>
  trx("users")
    .where({ id: user_id })
    .increment("cashback", amount / 50);

function addDrink(trx, { id }) {
  const extras = trx.raw("json_insert(extras, '$.drinks[#]', ?)", [randomUUID().slice(0, 8)]);
  return trx("bookings").where({ id }).update({ extras });
}

export const recordRemittance = (trx, booking, { id, amount }) =>
  trx("remittances").insert({ invoice_id: id, booking_id: booking.id, amount }).onConflict().ignore();

export const expire = (booking) =>
  db.transaction(async (trx) => {
    const released = await trx("bookings").where({ id: booking.id, stage: "held" }).update({ stage: "lapsed" });
    if (released || (BUG === "late-expiry-frees-seats" && booking.stage === "confirmed")) {
      await trx("gigs").where({ id: booking.gig_id }).increment("seats_left", booking.seats);
    }
    await note(trx, booking, "invoice expired");
  });

export async function confirm(booking, invoice) {
  const first = await db.transaction(async (trx) => {
    // A write comes first, so the transaction holds the file's lock before it reads the stage.
    await note(trx, booking, `invoice ${invoice.id} paid: ${invoice.amount} ${invoice.currency}`);
    if (invoice.amount !== booking.amount || invoice.currency !== "IDR") return undefined;
    const { stage } = BUG === "stage-read-early" ? booking : await trx("bookings").where({ id: booking.id }).first();
    if (stage === "confirmed") {
      if (BUG === "cashback-per-callback") await addCashback(trx, booking);
      if (BUG === "drink-per-callback") await addDrink(trx, booking);
      return false;
    }
    await trx("bookings").where({ id: booking.id }).update({ stage: "confirmed", confirmed_at: trx.fn.now() });
    // A late payment takes back the seats that its expiry released.
    if (stage === "lapsed") await trx("gigs").where({ id: booking.gig_id }).decrement("seats_left", booking.seats);
    const share = (booking.amount * 9) / 10;
    const payable = BUG === "payable-read-early" ? booking.payable + share : trx.raw("payable + ?", [share]);
    await trx("promoters").where({ id: booking.promoter_id }).update({ payable });
    await recordRemittance(trx, booking, invoice);
    await addCashback(trx, booking);
    await addDrink(trx, booking);
    await enqueue(trx, "tickets", { bookingId: booking.id });
    return true;
  });
  if (BUG === "repeat-mails-again" && first === false) await mailTickets(booking.id, randomUUID()).catch(() => {});
}
