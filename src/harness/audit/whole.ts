// The audit of an application: the checks of its orders, those of its subscribers, or both.

import { badInput } from "../../shared/errors.ts";
import { unsimulatedAsNotTried } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import type { AuditPlan } from "./choices.ts";
import { type AuditResult, countsOf, failsStrictly } from "./result.ts";
import { OrderAudit } from "./run.ts";
import { SubscriberAudit } from "./subscribers/run.ts";

export class Audit {
  readonly #ofOrders: OrderAudit | undefined;
  readonly #ofSubscribers: SubscriberAudit;
  #isCutShort = false;

  constructor(
    private readonly context: TestContext,
    private readonly plan: AuditPlan,
  ) {
    this.#ofOrders = plan.ofOrders && new OrderAudit(context, plan.ofOrders);
    this.#ofSubscribers = new SubscriberAudit(context, plan);
  }

  /** Whether there is anything to report, should the run end now. */
  get hasResults(): boolean {
    return this.#ofOrders?.hasOpened ?? (this.context.waiting.wasInterrupted || this.#ofSubscribers.hasReports);
  }

  /** Runs all but the checks that have to be the last thing in a run. It throws when a hook fails part-way. */
  begin(): Promise<void> {
    return this.#watched(async () => {
      await this.#ofOrders?.begin();
      if (!this.context.waiting.wasInterrupted) await this.#ofSubscribers.run();
    });
  }

  async finish(): Promise<void> {
    if (!this.context.waiting.wasInterrupted) await this.#watched(async () => this.#ofOrders?.finish());
    const { checks, not_tried, interrupted } = this.result();
    if (interrupted || checks.some(({ id, verdict }) => verdict !== "n/a" && !this.plan.skip.includes(id))) return;
    const whyNot = checks.find(({ verdict }) => verdict === "n/a")?.detail;
    throw badInput(
      not_tried[0]
        ? `No chosen check can be tried. ${not_tried[0].how}`
        : `None of these checks means anything for this application. ${whyNot}`,
    );
  }

  result(): AuditResult {
    const { context, plan } = this;
    const parts = [this.#ofOrders?.part() ?? [], this.#ofSubscribers.part()].flat();
    const [checks, calls] = [parts.flatMap((part) => part.checks), callsOf(context)];
    const isLax =
      checks.some(failsStrictly) || parts.some((part) => part.unchecked.length > 0 && !part.isUncheckedWaived);
    const [counts, { wasInterrupted }] = [countsOf(checks), context.waiting];
    return {
      ok: counts.fail === 0 && !(plan.strict && isLax) && !this.#isCutShort && !wasInterrupted,
      counts,
      checks,
      unchecked: parts.flatMap((part) => part.unchecked),
      not_tried: [...parts.flatMap((part) => part.not_tried), ...unsimulatedAsNotTried(calls)],
      ...calls,
      ...(wasInterrupted && { interrupted: true }),
    };
  }

  async #watched(work: () => Promise<void>): Promise<void> {
    await work().catch((error) => {
      this.#isCutShort = true;
      if (!this.context.waiting.wasInterrupted) throw error;
    });
  }
}

export async function runAudit(context: TestContext, plan: AuditPlan): Promise<AuditResult> {
  const audit = new Audit(context, plan);
  await audit.begin();
  await audit.finish();
  return audit.result();
}
