// The audit of an application's orders.

import { maskSecret } from "../../shared/mask.ts";
import { fulfilmentUnchecked, hasProbe } from "../app/settings.ts";
import type { TestContext } from "../run/context.ts";
import type { CheckReport } from "../verdict/record.ts";
import { announce } from "./announce.ts";
import { checksFor } from "./checks/all.ts";
import { type AuditChoices, listedChecks, skippedAsAsked } from "./choices.ts";
import type { AuditPart } from "./result.ts";
import { CheckRunner } from "./runner.ts";
import { Session } from "./session.ts";
import { verdictsOf } from "./verdicts.ts";

export class OrderAudit {
  readonly #session: Session;
  readonly #runner: CheckRunner;
  readonly #listed: string[];
  readonly #wanted: string[];

  constructor(
    private readonly context: TestContext,
    private readonly choices: AuditChoices,
  ) {
    const { home } = context.handlers;
    if (!home) throw new Error("An audit needs a handler.");
    this.#listed = listedChecks(context.gateway, choices)
      .filter(({ isWanted }) => choices.only.length > 0 || (isWanted?.(context.settings) ?? true))
      .map(({ id }) => id);
    this.#wanted = this.#listed.filter((id) => !choices.skip.includes(id));
    this.#session = new Session(context, home, maskSecret(choices.command, home.secret));
    this.#runner = new CheckRunner(this.#session, (ids) => {
      for (const report of this.part().checks) if (ids.includes(report.id)) announce(context, report);
    });
  }

  /** Whether the genuine event has been sent, so that there is something to report. */
  get hasOpened(): boolean {
    return this.#runner.hasOpened;
  }

  /** This and `finish` throw when a hook fails part-way. What was found until then stays. */
  async begin(): Promise<void> {
    this.context.handlers.clear();
    this.#session.adopt(this.#session.handler);
    await this.#runner.runChecks(this.#wanted);
  }

  finish(): Promise<void> {
    return this.#runner.runFinalChecks();
  }

  part(): AuditPart {
    const { reports, not_tried } = verdictsOf(this.#session, this.#runner, this.#wanted);
    const [all, { skip }] = [checksFor(this.context.gateway), this.choices];
    const checks = all.flatMap(({ id }): CheckReport[] => {
      const report = reports.find((each) => each.id === id);
      // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
      if (report && (this.#wanted.includes(id) || report.verdict === "fail")) return [report];
      return this.#listed.includes(id) && skip.includes(id) ? [skippedAsAsked(id)] : [];
    });
    const isUncheckedWaived = all.every(
      ({ id, passesOnEffects, isOptional, notApplicable }) =>
        !passesOnEffects || isOptional || notApplicable || skip.includes(id),
    );
    return { checks, not_tried, unchecked: this.#unchecked(), isUncheckedWaived };
  }

  #unchecked(): string[] {
    const [{ settings }, { uncounted }] = [this.context, this.#session];
    if (!hasProbe(settings)) return [fulfilmentUnchecked(settings)];
    const hasCounted = [...this.#runner.runs.values()].some(({ orders }) => orders.some((each) => each.isBelieved));
    return uncounted ? [`Fulfilment was not checked${hasCounted ? " in every check" : ""}. ${uncounted}`] : [];
  }
}
