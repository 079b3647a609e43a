// Stores each event, answers, and leaves the work to a worker that polls.
import { setTimeout as pollingGap } from "node:timers/promises";
import { bug } from "./bugs.js";
import { meaningOf } from "./events.js";
import { isSigned } from "./signature.js";
import { db, isFirstSight, lapse, run, ship, transaction } from "./store.js";

if (bug("queue-in-memory")) db.exec("CREATE TEMP TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT)");
const lastOldJob = bug("old-jobs-are-left") ? db.prepare("SELECT coalesce(max(number), 0) FROM jobs").pluck().get() : 0;
const nextJob = db.prepare("SELECT * FROM jobs WHERE number > ? ORDER BY number");
const finish = ({ number }) => run("DELETE FROM jobs WHERE number = ?", number);

function work(job) {
  const event = JSON.parse(job.event);
  const order = bug("bad-job-blocks-queue") ? event.data.external_id : event.data?.external_id;
  const meaning = meaningOf(event);
  const isGuarded = !bug("no-guard", "guards-event-only");
  if (meaning === "lapsed") lapse(order, event.type);
  if (meaning === "paid" && (!bug("guards-event-only") || isFirstSight(event.id))) ship(order, { isGuarded });
  finish(job);
}

async function poll() {
  for (;;) {
    await pollingGap(40);
    for (const job of nextJob.all(lastOldJob)) {
      try {
        await transaction(() => work(job));
      } catch {
        if (!bug("failed-job-is-dropped")) break;
        finish(job);
      }
    }
  }
}

void poll();

export async function onEvent(event, { headers, body }) {
  const isGenuine = isSigned(headers, body);
  if (event && (isGenuine || bug("queues-before-verifying"))) {
    const store = () => run("INSERT INTO jobs (event) VALUES (?)", body);
    // This one's queue is a service of its own, which stays up when the database doesn't.
    await (bug("failed-job-is-dropped") ? store() : transaction(store));
  }
  return isGenuine ? (event ? 200 : 400) : 401;
}
