// Ways in which the shop puts its work off. Only `backs-off` is sound.
import { setTimeout as pause } from "node:timers/promises";
import { isAuthentic } from "../../../examples/shop/signature.js";

const paymentIn = (body) => /"payment\.paid".*"payment_request_id":"([^"]+)"/.exec(body)?.[1] ?? "";

/** `fulfil(body)` has the shop's own handler take a body, and says whether it did. */
export function putOff({ db, has, beforeWebhook, fulfil }) {
  if (!["backs-off", "leaves-jobs-running", "ships-again-later", "replays-at-start", "keeps-in-memory"].some(has))
    return;
  db.exec("CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, body TEXT, state TEXT, run_at INTEGER)");
  const add = (body, state, runAt = 0) =>
    db.prepare("INSERT INTO jobs (body, state, run_at) VALUES (?, ?, ?)").run(String(body), state, runAt);
  const mark = ({ id }, state) => db.prepare("UPDATE jobs SET state = ? WHERE id = ?").run(state, id);
  const due = (state) => db.prepare("SELECT * FROM jobs WHERE state = ? AND run_at <= ?").all(state, Date.now());
  const isGenuine = ({ headers, body }) => isAuthentic(process.env.SECRET, headers["kasera-signature-v1"], body);
  const onEvent = (way, work) =>
    beforeWebhook(way, (request, reply) => request.ip !== "worker" && isGenuine(request) && work(request.body, reply));
  async function every(way, ms, work) {
    while (has(way))
      await pause(ms)
        .then(work)
        .catch(({ message }) => console.error(message));
  }

  let payments = 0;
  onEvent("backs-off", (body, reply) => {
    add(body, "queued", paymentIn(body) && ++payments === 3 ? Date.now() + 7000 : 0);
    return reply.send("queued");
  });
  void every("backs-off", 50, async () => {
    for (const job of due("queued")) if (await fulfil(job.body)) mark(job, "done");
  });

  onEvent("leaves-jobs-running", (body, reply) => add(body, "queued") && reply.send("queued"));
  void every("leaves-jobs-running", 500, async () => {
    const jobs = due("queued");
    db.transaction(() => jobs.map((job) => mark(job, "running")))();
    await pause(300);
    for (const job of jobs) mark(job, (await fulfil(job.body)) ? "done" : "queued");
  });

  const paid = "FROM orders WHERE payment_id = ? AND paid";
  onEvent("ships-again-later", (body) => {
    if (db.prepare(`SELECT 1 ${paid}`).get(paymentIn(body))) add(body, "queued", Date.now() + 4000);
  });
  void every("ships-again-later", 100, () => {
    for (const job of due("queued")) {
      db.prepare(`INSERT INTO shipments SELECT id ${paid}`).run(paymentIn(job.body));
      mark(job, "done");
    }
  });

  beforeWebhook("replays-at-start", (request) => void (isGenuine(request) || add(request.body, "refused")));

  const inMemory = [];
  onEvent("keeps-in-memory", async (body, reply) => {
    if (!(await fulfil(body))) inMemory.push(body);
    return reply.send("taken");
  });
  void every("keeps-in-memory", 100, async () => inMemory[0] && (await fulfil(inMemory[0])) && inMemory.shift());

  return async function atStart() {
    for (const job of due("refused")) await fulfil(job.body).then(() => mark(job, "done"));
  };
}
