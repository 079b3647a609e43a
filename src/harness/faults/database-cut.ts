// Cuts the application's connection at one round trip of its work on a delivery.

import { fingerprintOf, wordsOf } from "../database/protocols.ts";
import type { DatabaseRelay } from "../database/relay.ts";
import type { Fault } from "./fault.ts";

export interface CutPlan {
  /** From 1. */
  roundTrip: number;
  when: "before" | "after";
}

export class DatabaseCut implements Fault<CutPlan> {
  /** Set once the last plan has gone off. */
  made: { statement: string | undefined } | undefined;
  count = 0;
  #isArmed = false;
  /** The statements that it sends when it has nothing to do, as a worker's polls are. */
  readonly #idle = new Set<string>();

  constructor(private readonly relay: DatabaseRelay | undefined) {}

  /** What comes through during `wait` isn't counted later, so a poll doesn't take the place of a delivery's statement. */
  async learnIdle(wait: Promise<unknown>): Promise<void> {
    if (!this.relay) return;
    this.relay.steer = ({ sent, pass }) => {
      this.#idle.add(fingerprintOf(sent));
      pass();
    };
    await wait.finally(() => this.undo());
  }

  async apply({ roundTrip, when }: CutPlan): Promise<void> {
    if (!this.relay) return;
    this.made = undefined;
    this.#isArmed = true;
    let seen = 0;
    // A worker commits its polls too, so what follows real work on a connection is counted, whatever it is.
    const working = new Set<object>();
    this.relay.steer = ({ connection, sent, pass, cutBefore, cutAfter }) => {
      const isWork = !this.#idle.has(fingerprintOf(sent));
      const counts = working.delete(connection) || isWork;
      if (isWork) working.add(connection);
      if (!counts || ++seen < roundTrip) return pass();
      this.count++;
      this.made = { statement: wordsOf(sent) };
      void this.undo();
      return when === "before" ? cutBefore() : cutAfter();
    };
  }

  async undo(): Promise<void> {
    this.#isArmed = false;
    if (this.relay) this.relay.steer = undefined;
  }

  isApplied(): boolean {
    return this.#isArmed;
  }
}
