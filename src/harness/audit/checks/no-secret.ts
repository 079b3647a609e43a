// Starts the application with an empty secret. It comes last, so that no start is spent on undoing that.

import type { Gateway } from "../../../gateways/gateway.ts";
import { codeOf } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import type { Parts } from "../../run/context.ts";
import { isFulfilled } from "../../verdict/judge.ts";
import type { Check } from "../check.ts";
import { type SendOptions, underStrain } from "../check-run.ts";

const LEAST_START_MS = 5 * SECOND_MS;
/** For work that goes on after a refusal. */
const AFTER_ANSWER_MS = 100;

/** False when it refuses to start so. */
async function startsWithoutSecret({ app }: Parts<"app">): Promise<boolean> {
  try {
    await app?.start({ secret: "", withinMs: Math.max(LEAST_START_MS, 3 * app.longestStartMs) });
    return true;
  } catch (error) {
    if (codeOf(error) !== "app_exited" && codeOf(error) !== "app_not_ready") throw error;
    return false;
  }
}

function forgeriesFor({ signer }: Gateway): [label: string, sending: SendOptions][] {
  const { formula, deprecatedHeader } = signer.traits;
  return [
    ["an unsigned event", { signature: null, headers: deprecatedHeader ? { [deprecatedHeader]: null } : {} }],
    formula ? ["an event signed with an empty key", { secrets: [""] }] : ["an empty token", { signature: "" }],
  ];
}

export const noSecret = (gateway: Gateway): Check => ({
  id: "no-secret",
  followsFrom: ["wrong-secret", "unsigned"],
  sends: "forgeries to the application when it has been started with an empty secret",
  sound: "fulfils none, or refuses to start",
  consequence: "One missing variable in a deploy lets anyone mark orders as paid, and nothing looks wrong.",
  fix: "Refuse to start without a secret. Never skip the check, or sign with an empty key, because it is missing.",
  needs: ["start", "probe"],
  isOptional: true,
  passesOnEffects: true,
  phase: "final",
  async run(check) {
    const { session, context } = check;
    const watcher = session.counting?.watcher;
    const forgeries = forgeriesFor(gateway);
    const earlier = await session.orders(forgeries.length + 1);
    check.leavesItUnusable = true;
    check.note = "It refuses to start without a secret.";
    if (!watcher || !(await startsWithoutSecret(context))) return;
    check.note = "It was started with an empty secret.";
    session.dropSpareOrders();
    const [control, ...victims] = await session.orders(earlier.length).catch(() => earlier);
    for (const [index, victim] of victims.entries()) {
      const [label, sending] = forgeries[index] ?? [];
      const forged = { ...sending, ...underStrain };
      const exchange = await check.send(
        `${label} while its secret is empty`,
        "anything",
        victim.invent("succeeded"),
        forged,
      );
      check.expectOrder(victim, ["forged"], exchange);
    }
    const real = control && (await session.send(await control.settle()));
    const isAnyTaken = [real, ...check.exchanges].some((sent) => sent?.answer.acknowledged);
    // No genuine payment can show that it has caught up, so a worker is given twice its time.
    await context.waiting.sleep(AFTER_ANSWER_MS + (isAnyTaken ? 2 * watcher.workMs : 0));
    const readings = await watcher.readAll([...victims, ...(control ? [control] : [])]).catch(() => []);
    for (const [index, record] of check.orders.entries())
      Object.assign(record, { readings: readings.slice(index, index + 1), isBelieved: readings.length > 0 });
    // One that goes by the gateway's word needs no secret.
    const readsSignatures = !check.exchanges.every(({ askedGateway }) => askedGateway);
    if (readsSignatures && real?.answer.acknowledged && isFulfilled(readings.at(-1)))
      check.skipped =
        "It still verified with the real secret, so it doesn't take that from HOOKLADDER_SECRET. Pass it on under app.env.";
    if (readings.length > 0) return;
    // Its probe needs the secret too.
    await context.faults.heal();
    session.dropSpareOrders();
    check.leavesItUnusable = false;
  },
});
