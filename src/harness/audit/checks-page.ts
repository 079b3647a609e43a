import { type Check, FLAGS_OF } from "./check.ts";
import { CHECKS } from "./checks/all.ts";

function section({ id, sends, sound, consequence, fix, needs = [], passesOnEffects }: Check): string {
  const flags = [...new Set([...needs, ...(passesOnEffects ? ["probe" as const] : [])])].map((need) => FLAGS_OF[need]);
  const lines = [
    `Sends ${sends}.`,
    `A sound handler ${sound}.`,
    `Otherwise: ${consequence}`,
    `Fix: ${fix.replaceAll("<", "\\<")}`,
  ];
  if (flags.length > 0) lines.push(`To pass, it needs ${flags.join(", ").replace(/--[\w-]+/g, "`$&`")}.`);
  return `## ${id}\n\n${lines.map((line) => `- ${line}\n`).join("")}`;
}

export function checksPage(): string {
  return [
    "# Audit checks\n",
    "What [`hookladder audit`](audit.md) tries. `npm run generate` writes this page from `src/audit/checks/`.\n",
    ...CHECKS.map(section),
  ].join("\n");
}
