import { checksFor } from "../dist/harness/audit/checks/all.js";
import { checksOfSubscribers } from "../dist/harness/audit/subscribers/all.js";

const FLAGS_OF = { new_order: "`new_order`", probe: "a probe", break: "`database` or `break`", start: "`start`" };
const ALSO = { "cut-database": "`database` on a server", "service-down": "`services` or the mail sink" };

function section({ id, sends, sound, consequence, fix, needs = [], passesOnEffects }) {
  const flags = [...new Set([...needs, ...(passesOnEffects ? ["probe"] : [])])].map((need) => FLAGS_OF[need]);
  if (ALSO[id]) flags.push(ALSO[id]);
  const lines = [
    `Sends ${sends}.`,
    `A sound handler ${sound}.`,
    `Otherwise: ${consequence}`,
    `Fix: ${fix.replaceAll("<", "\\<")}`,
  ];
  if (flags.length > 0) lines.push(`To pass, it needs ${flags.join(", ")}.`);
  return `## ${id}\n\n${lines.map((line) => `- ${line}\n`).join("")}`;
}

export function checksPage(gateway, others) {
  const common = checksFor(gateway);
  const ownOf = (other) =>
    checksFor(other)
      .filter(({ id }) => !common.some((check) => check.id === id))
      .map((check) => `${section(check)}- Only for ${other.title}.\n`);
  return [
    "# Audit checks\n",
    "What [`hookladder audit`](test.md#the-audit-alone) tries, in Kasera Pay's terms. For another gateway it uses that one's, and a check that means nothing there is `n/a`.\n",
    "A probe is [learned from `database`](database.md), or given as a [hook](hooks.md#probe).\n",
    "`npm run generate` writes this page from `src/harness/audit/`.\n",
    ...common.map(section),
    ...others.flatMap(ownOf),
    ...others
      .flatMap(checksOfSubscribers)
      .map((check) => `${section(check)}- Only for [subscribers](subscriptions.md).\n`),
  ].join("\n");
}
