import { join } from "shlex";
import { parseTarget } from "../../shared/target.ts";

/** The command that runs an audit again. The secret stays out of it, so it comes from the environment. */
export function repeatCommand(url: string, flags: Record<string, unknown>): string {
  const words = Object.entries(flags).flatMap(([name, value]) =>
    typeof value === "string" ? [`--${name}`, value] : value === true ? [`--${name}`] : [],
  );
  return `${join(["hookladder", "audit", parseTarget(url).shown, ...words])} --secret "$HOOKLADDER_SECRET"`;
}
