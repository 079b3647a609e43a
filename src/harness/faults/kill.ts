import { setTimeout } from "../../shared/timers.ts";
import type { Application } from "../app/application.ts";
import type { Fault } from "./fault.ts";

export interface CrashPlan {
  when: "sent" | "answered";
  afterMs: number;
}

/** Kills the application: now, or at a set time after a request leaves for it, or after its answer. */
export class Kill implements Fault {
  #plan: CrashPlan | undefined;
  #underWay: Promise<void> = Promise.resolve();

  constructor(private readonly app: Application | undefined) {}

  async apply(): Promise<void> {
    await this.app?.kill();
  }

  async undo(secret?: string): Promise<void> {
    await this.app?.start({ secret });
  }

  isApplied(): boolean {
    return this.app?.isStarted === false;
  }

  callOff(): Promise<void> {
    this.arm(undefined);
    return this.landed();
  }

  get isArmed(): boolean {
    return this.#plan !== undefined;
  }

  /** It goes off once. Undefined calls it off. */
  arm(plan: CrashPlan | undefined): void {
    this.#plan = plan;
  }

  async without<T>(work: () => Promise<T>): Promise<T> {
    const plan = this.#plan;
    this.#plan = undefined;
    return work().finally(() => this.arm(plan));
  }

  hear(moment: CrashPlan["when"]): void {
    if (this.#plan?.when !== moment) return;
    const { afterMs } = this.#plan;
    this.#plan = undefined;
    // "Sent" is heard just before the bytes are written, so even no delay has to wait a turn.
    const due =
      afterMs === 0 && moment === "answered" ? undefined : new Promise((resolve) => setTimeout(resolve, afterMs));
    this.#underWay = due ? due.then(() => this.apply()) : this.apply();
    // Its failure is for whoever waits in `landed`.
    this.#underWay.catch(() => {});
  }

  /** Resolves when a crash that has been set off is over. */
  async landed(): Promise<void> {
    await this.#underWay.finally(() => {
      this.#underWay = Promise.resolve();
    });
  }
}
