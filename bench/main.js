// `npm run bench`, or some of it: `npm run bench -- drain startup`.
import { cpus } from "node:os";
import { billing } from "./billing.js";
import { dashboard } from "./dashboard.js";
import { database } from "./database.js";
import { drain } from "./drain.js";
import { gateways } from "./gateways.js";
import { growth } from "./growth.js";
import { startReceiver } from "./harness.js";
import { interception } from "./interception.js";
import { isolation } from "./isolation.js";
import { posted } from "./posted.js";
import { scale } from "./scale.js";
import { search, searchMemory } from "./search.js";
import { startup } from "./startup.js";
import { subscribers } from "./subscribers.js";
import { verdict } from "./verdict.js";

const SUITES = {
  drain,
  gateways,
  billing,
  posted,
  startup,
  scale,
  growth,
  isolation,
  dashboard,
  verdict,
  subscribers,
  database,
  interception,
  search,
  "search-memory": searchMemory,
};

const figure = (value, unit) =>
  `${Number(value.toPrecision(3)).toLocaleString("en")}${unit.startsWith("/") ? "" : " "}${unit}`;

function line({ work, unit, value, baseline: [name, base], atLeast, atMost }) {
  const target = atLeast ? `≥ ${Number(atLeast.toFixed(2))}` : `≤ ${Number(atMost.toFixed(2))}`;
  if (base === undefined) return `| ${work} | ${figure(value, unit)} | ${name} | | ${target} |`;
  const ratio = value / base;
  const isMet = atLeast ? ratio >= atLeast : ratio <= atMost;
  return `| ${work} | ${figure(value, unit)} | ${name}: ${figure(base, unit)} | ${ratio.toFixed(2)} | ${target}${isMet ? "" : ", missed"} |`;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = chosen.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}`);

const receiver = await startReceiver();
console.log(`Node ${process.versions.node} on ${process.platform}, ${cpus().length} cores (${cpus()[0].model})\n`);
console.log("| Work | Median | Baseline | Ratio | Target |\n|---|---|---|---|---|");
for (const name of chosen) for await (const row of await SUITES[name](receiver)) console.log(line(row));
process.exit();
