import type { RunSettings } from "../app/settings.ts";
import type { TestContext } from "../run/context.ts";
import type { CheckTerms } from "../verdict/check.ts";
import type { CheckRun } from "./check-run.ts";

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
  /** The gateway leaves it open, so what it finds is only a warning. */
  warnsOnly?: boolean;
  /** The application may rightly change its totals in it, as by taking goods back into stock. */
  movesTotals?: boolean;
  /** Most checks share one wait. Junk may bring a handler down, so it comes after. One that disturbs it runs alone. */
  phase?: "junk" | "alone";
  run(check: CheckRun): Promise<void>;
}
