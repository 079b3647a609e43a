import type { Trial } from "./trial.ts";

/** All that there is to one check. Adding one means adding it to a list in `checks/`. */
export interface Check {
  id: string;
  sends: string;
  /** What a sound handler does. */
  sound: string;
  consequence: string;
  fix: string;
  /** Faults that fail this check too, and are the ones to fix first. */
  followsFrom?: string[];
  /** Why it means nothing for this gateway. */
  notApplicable?: string | false;
  /** Without these it isn't run at all. */
  needs?: ("new_order" | "probe" | "break" | "start")[];
  /** Lacking a need then leaves it "not tried", where it would be a skip that fails `audit --strict`. */
  isOptional?: boolean;
  /** Its status codes can fail it, but only counted effects can pass it. */
  passesOnEffects?: boolean;
  /** The gateway leaves it open, so what it finds is only a warning. */
  warnsOnly?: boolean;
  /** Most checks share one wait. Junk may bring a handler down, so it comes after. One that disturbs it runs alone. */
  phase?: "junk" | "alone";
  run(trial: Trial): Promise<void>;
}
