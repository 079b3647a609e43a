import type { Parts } from "../run/context.ts";
import type { CheckReport } from "../verdict/record.ts";

/** Tells the user of a verdict, and the rest of the run of a failure. */
export function announce({ settings, known }: Parts<"settings" | "known">, report: CheckReport): void {
  const { id, verdict, detail, harm, follows_from } = report;
  if (verdict === "fail") known.failed.set(id, harm);
  settings.onVerdict?.({ name: id, verdict, detail, follows_from });
}
