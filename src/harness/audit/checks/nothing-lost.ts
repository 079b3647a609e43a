// Reads the audit's orders again at its end.

import pMap from "p-map";
import { codeOf } from "../../../shared/errors.ts";
import { counted, excerpt } from "../../../shared/text.ts";
import { HOOKS_AT_ONCE } from "../../app/hooks.ts";
import type { TestContext } from "../../run/context.ts";
import { freshExternalId } from "../../run/new-order.ts";
import type { OpenOrder } from "../../run/orders.ts";
import { effectsOf, effectsOwed, type History, hasVanished, isFulfilled, type Reading } from "../../verdict/judge.ts";
import type { OrderRecord } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import { keepsOrders } from "../kills/sharing.ts";

const hasLapsed = (history: History) => ["expired", "failed"].includes(history.at(-1) ?? "");

const LATE_EFFECT = {
  consequence: "A restart or a later job fulfils an order that was never paid, or fulfils one again.",
  fix: "Look at what runs later or at start-up. It may take up only events that were verified, and only orders that are still unpaid.",
};

type Counted = OrderRecord & { order: OpenOrder };

/** The gateway's own word could make an unpaid order paid, and a reversal may be booked as one more row. */
function hasGained({ internals }: TestContext, record: Counted, now: Reading | undefined): boolean {
  const { order, history, readings, since, severity = "fail" } = record;
  const owed = effectsOwed(history);
  if (since || severity !== "fail" || history.some((fact) => /refunded|reversed/.test(fact))) return false;
  if (owed === 0 && internals.payment(order.payment_id)?.status !== "pending") return false;
  return effectsOf(now) > owed && readings.every((reading) => effectsOf(reading) <= owed);
}

export const nothingLost: Check = {
  id: "nothing-lost",
  sends: "nothing. It reads every order of the audit again, at the end",
  sound: "still has each as it was, and has fulfilled none since",
  consequence: "Orders that were safely stored vanish, paid ones among them.",
  fix: "Keep orders in a database. If it has to be a file, write a new one and rename it over the old one, one writer at a time.",
  weight: "Any crash or busy moment can do the same.",
  needs: ["probe"],
  isOptional: true,
  passesOnEffects: true,
  phase: "recount",
  followsAll: true,
  async run(check) {
    const { session, context } = check;
    const { effects, app } = context;
    if (!effects) return;
    if (app?.ends && !(await keepsOrders(session))) return check.lack("storage");
    // A probe may well fail on an order that the application doesn't have.
    const read = (order: OpenOrder) =>
      effects.probe.read(order).catch((error) => (codeOf(error) === "interrupted" ? Promise.reject(error) : undefined));
    // An application may clear away those that have ended unpaid.
    const records = [...session.runs]
      .flatMap(([id, { orders }]) =>
        orders.map((record) => ({ ...record, id, isFresh: session.lastCounted.has(record) })),
      )
      .filter(({ isBelieved, history }) => isBelieved && !hasLapsed(history));
    const [first] = records;
    if (!first) return void Object.assign(check, { skipped: "No order had been counted before it." });
    const stranger = await read({ ...first.order, external_id: freshExternalId(), payment_id: freshExternalId() });
    // Nothing has happened since the last ones were counted.
    const now = await pMap(records, ({ order, readings, isFresh }) => (isFresh ? readings.at(-1) : read(order)), {
      concurrency: HOOKS_AT_ONCE,
    });
    const gone = records.filter(({ readings }, index) => hasVanished(readings.at(-1), now[index], stranger));
    const paid = gone.filter(({ readings }) => isFulfilled(readings.at(-1))).length;
    check.note = `It still has all ${counted(records.length, "order")}.`;
    const isLast = ({ order }: Counted, index: number) =>
      records.findLastIndex((each) => each.order === order) === index;
    const gained = records.find((record, index) => hasGained(context, record, now[index]) && isLast(record, index));
    if (gained)
      check.violations.push({
        verdict: "fail",
        harm: effectsOwed(gained.history) > 0 ? "doubled" : "unpaid",
        exchange: undefined,
        what: `The order "${excerpt(gained.order.external_id)}" was right after ${gained.id}, which sent ${gained.after.label}. By the end it had been fulfilled${effectsOwed(gained.history) > 0 ? " again" : ""}.`,
        ...LATE_EFFECT,
      });
    if (gone.length > 0)
      check.violations.push({
        verdict: "fail",
        harm: "lost",
        exchange: undefined,
        what: `Of ${counted(records.length, "order")}, ${gone.length} had vanished or lost their fulfilment by the end, ${paid} of them paid. One is "${excerpt(gone[0]?.order.external_id ?? "")}".`,
      });
  },
};
