import type { RunSettings } from "../app/settings.ts";
import type { TestContext } from "../run/context.ts";
import type { CheckTerms } from "../verdict/check.ts";
import type { CheckRun } from "./check-run.ts";
import type { KillWish } from "./kills/sharing.ts";

/** All that there is to one check. Adding one means adding it to a list in `checks/`. */
export interface Check extends CheckTerms {
  sends: string;
  /** What a sound handler does. */
  sound: string;
  /** Why it means nothing for this gateway. */
  notApplicable?: string | false;
  /** Why it means nothing for this application. */
  whyNot?(context: TestContext): string | false;
  /** False leaves it out of every report, unless `--only` names it. */
  isWanted?(settings: RunSettings): boolean;
  /** Without these it isn't run at all. */
  needs?: ("new_order" | "probe" | "break" | "start")[];
  /** Lacking a need then leaves it "not tried", where it would be a skip that fails `audit --strict`. */
  isOptional?: boolean;

  /** The application may rightly change its totals in it, as by taking goods back into stock. */
  movesTotals?: boolean;

  /**
   * Most checks share one wait. Junk may bring a handler down, so it comes after. One that disturbs it runs alone.
   * Then come those that share their kills, the recount, and what has to be the very last thing in a run.
   */
  phase?: "junk" | "alone" | "kills" | "recount" | "final";
  /** It times requests or holds them up, so no other check's may be under way. */
  isExclusive?(context: TestContext): boolean;
  /** One that needs kills does only what comes before them, and says what it wants of them. */
  run(check: CheckRun): Promise<void> | Promise<KillWish>;
}
