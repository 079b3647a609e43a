import { expect, test } from "vitest";
import { periodsAfter, startFor } from "../../src/harness/run/subscribers/calendar.ts";
import { historyOf, wait } from "../../src/harness/run/subscribers/history.ts";
import { Mailbox } from "../../src/harness/run/subscribers/mailbox.ts";
import { accessOwed, judgeAccess } from "../../src/harness/verdict/access.ts";

const DAY = 86_400_000;
const every = { months: 1, ms: 0 };
const billing = { every, leadMs: 0, draftMs: 3_600_000, retriesMs: [3 * DAY] };

test("on every day of a leap year, a history ends now or a few days before, in the period that it names", () => {
  for (let day = 0; day < 366; day++) {
    const now = Date.UTC(2028, 0, 1 + day, 12);
    const start = startFor(historyOf("subscribe", "renew", "renew", wait(5 * DAY)), billing, now);
    const daysIntoThird = (now - periodsAfter(start, 2, every)) / DAY;
    expect(daysIntoThird, new Date(now).toISOString()).toBeGreaterThan(5);
    expect(daysIntoThird, new Date(now).toISOString()).toBeLessThan(9);
    const leaving = startFor(historyOf("subscribe", "cancel_later", "near_end"), billing, now);
    const daysLeft = (periodsAfter(leaving, 1, every) - now) / DAY;
    expect([daysLeft > 0.9, daysLeft < 5], new Date(now).toISOString()).toEqual([true, true]);
  }
});

test("no event is held back, or sent again, later than the gateway could", async () => {
  const mailbox = new Mailbox({ lateMs: 3 * DAY, againMs: 30 * DAY, types: { decisive: [] } });
  mailbox.manner = { late: "all" };
  mailbox.add({ id: "evt_1", type: "invoice.paid" }, 0);
  mailbox.manner = {};
  expect([mailbox.releaseBefore(3 * DAY).length, mailbox.releaseBefore(3 * DAY + 1).length]).toEqual([0, 1]);
  await mailbox.deliver(async () => ({ answer: { acknowledged: true } }));
  expect([mailbox.sendAgain(31 * DAY), mailbox.sendAgain(30 * DAY)]).toEqual([0, 1]);
});

const ended = (daysAgo, isInPeriod = false) => ({
  isLive: false,
  isOpen: false,
  end: { at: -daysAgo * DAY, isInPeriod },
});

test.each([
  ["no subscription", [], false],
  ["one that never paid", [{ isLive: false, isOpen: false }], false],
  ["one that is retried", [{ isLive: false, isOpen: true }], undefined],
  ["an end within any grace", [ended(34)], undefined],
  ["an end past any grace", [ended(36)], false],
  ["a cancel at once, three weeks ago", [ended(22, true)], false],
  ["a live one beside an old one", [ended(1), { isLive: true, isOpen: false }], true],
])("what is owed after %s", (_, standings, owed) => {
  expect(accessOwed(standings, 0)).toBe(owed);
});

test.each([
  [{ access: true }, { access: false }, "locked-out"],
  [{ access: false }, { access: true }, "free-access"],
  [{ access: undefined }, { access: true }, undefined],
  [{ access: true, plan: "firm" }, { access: true, plan: "team" }, "wrong-plan"],
  [{ access: true, most: { n: 1 } }, { access: true, counts: { n: 2 } }, "too-many"],
  [{ access: true, least: { n: 1 } }, { access: true }, "too-few"],
])("owed %j and seen %j is %s", (owed, seen, kind) => {
  expect(judgeAccess(owed, { counts: {}, ...seen })?.kind).toBe(kind);
});
