// Random histories of one subscription, with restarts, against a model that knows only whole days.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSimulator } from "../../src/index.ts";
import { tempFolder } from "../support/servers.js";

const [WEEK, RETRIES] = [7, [2, 3]];
const AMOUNTS = { small: 700, large: 2100 };

class Model {
  day = 0;
  status = "active";
  price = "small";
  pending = 0;
  balance = 0;
  invoices = [{ amount: 700, status: "paid", attempts: 1 }];

  try(invoice) {
    const fails = invoice.failures-- > 0;
    const gap = RETRIES[invoice.attempts++];
    Object.assign(invoice, { status: fails ? "open" : "paid", retryOn: fails ? this.day + gap : undefined });
    this.status = fails ? "past_due" : "active";
    if (fails && gap === undefined) this.end();
  }

  bill(amount, failures = 0) {
    const invoice = { amount, status: "paid", attempts: 0, failures };
    const due = amount + this.balance;
    [this.pending, this.balance] = [0, Math.min(0, due)];
    this.invoices.push(invoice);
    return due > 0 ? invoice : undefined;
  }

  end() {
    this.status = "canceled";
    for (const invoice of this.invoices) invoice.retryOn = undefined;
  }

  /** Steps happen two hours into a day, so that day's renewal has been charged. */
  nextDay() {
    this.day++;
    for (const invoice of this.invoices) if (invoice.retryOn === this.day) this.try(invoice);
    if (this.day % WEEK !== 0 || this.status === "canceled") return;
    if (this.isLeaving) {
      const last = this.hasPending && this.bill(this.pending);
      if (last) Object.assign(last, { status: "paid", attempts: 1 });
      return this.end();
    }
    const invoice = this.bill(AMOUNTS[this.price] + this.pending, this.failures);
    [this.failures, this.hasPending] = [0, false];
    if (invoice) this.try(invoice);
  }

  change(price) {
    const share = (WEEK * 24 - (this.day % WEEK) * 24 - 2) / (WEEK * 24);
    if (price === this.price) return;
    this.pending += Math.round(AMOUNTS[price] * share) - Math.round(AMOUNTS[this.price] * share);
    [this.price, this.hasPending] = [price, true];
  }
}

const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ days: fc.integer({ min: 1, max: 9 }) }) },
  { weight: 3, arbitrary: fc.record({ fail: fc.integer({ min: 1, max: 3 }) }) },
  { weight: 3, arbitrary: fc.record({ price: fc.constantFrom("small", "large") }) },
  { weight: 4, arbitrary: fc.constantFrom({ pay: true }, { leave: true }, { leave: false }, { restart: true }) },
);

test("a subscription's status and invoices are the model's after every step", { timeout: 120_000 }, async () => {
  const prices = Object.fromEntries(Object.entries(AMOUNTS).map(([id, amount]) => [id, { amount, interval: "week" }]));
  const gateway_options = { prices, dunning: { retries: RETRIES.map((days) => `${days}d`) } };
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 30 }), async (steps) => {
    const settings = {
      gateway: "stripe",
      gateway_options,
      db: join(tempFolder(), "state.db"),
      start_time: "2030-01-01T00:00:00Z",
    };
    const model = new Model();
    let sim = await createSimulator(settings);
    try {
      const { id } = await sim.subscriptions.create({ price: "small" });
      await sim.clock.advance("2h");
      for (const { days, fail, price, pay, leave, restart } of steps) {
        const owed = model.invoices.filter(({ status }) => status === "open");
        if (restart) sim = await sim.close().then(() => createSimulator(settings));
        else if (days) {
          await sim.clock.advance(`${days}d`);
          for (let day = 0; day < days; day++) model.nextDay();
        } else if (model.status === "canceled")
          await expect(sim.subscriptions.failNext(id)).rejects.toMatchObject({ status: 409 });
        else if (fail) model.failures = await sim.subscriptions.failNext(id, { times: fail }).then(() => fail);
        else if (price) model.change(await sim.subscriptions.change(id, { price }).then(() => price));
        else if (pay && owed.length > 0) {
          await sim.subscriptions.pay(id);
          for (const invoice of owed) Object.assign(invoice, { status: "paid", retryOn: undefined });
          model.status = "active";
        } else if (leave || (leave === false && model.isLeaving)) {
          await (leave ? sim.subscriptions.cancel(id, { at: "period_end" }) : sim.subscriptions.resume(id));
          model.isLeaving = leave;
        }
        const { status, invoices } = await sim.subscriptions.get(id);
        const told = (all) => all.map(({ amount, status, attempts }) => `${amount} ${status} ${attempts}`);
        expect([status, ...told(invoices.reverse())]).toEqual([model.status, ...told(model.invoices)]);
        seen.add(status);
      }
    } finally {
      await sim.close();
    }
  });
  await fc.assert(property, { numRuns: 150, seed: Number(process.env.MODEL_SEED ?? 7733) });
  expect([...seen].sort()).toEqual(["active", "canceled", "past_due"]);
});
