import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { databaseServers } from "../test/support/databases.js";
import { inProject, MAIN, medians, scratch, timed } from "./harness.js";

const ROUNDS = 3;
const NAMES = { sqlite: "SQLite", postgres: "PostgreSQL", mysql: "MariaDB" };

const THOUSAND = "WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 999)";
const MILLION_ORDERS = [
  `INSERT INTO orders SELECT concat('old-', a.n, '-', b.n), 'paid' FROM (${THOUSAND} SELECT n FROM up) a, (${THOUSAND} SELECT n FROM up) b`,
  "INSERT INTO parcels (order_id) SELECT id FROM orders",
];

const HOOKS = {
  probe: "GET /probe/${HOOKLADDER_EXTERNAL_ID}",
  invariant: "GET /books",
  break: "POST /database/down",
  repair: "POST /database/up",
};

async function run(app, ...words) {
  const config = join(scratch, "database.yaml");
  writeFileSync(config, JSON.stringify({ app }));
  let kilobytes;
  const ms = await timed(async () => {
    const preload = ["--require", inProject("bench/peak-memory.cjs")];
    const child = spawn(process.execPath, [...preload, MAIN, "test", "--json", "--config", config, ...words], {
      stdio: ["ignore", "pipe", "inherit", "pipe"],
    });
    const [result, peak] = await Promise.all([json(child.stdout), json(child.stdio[3]), once(child, "exit")]);
    if (!result.ok) throw new Error(`The shop failed its test: ${JSON.stringify(result)}`);
    kilobytes = peak;
  });
  return { seconds: ms / 1000, megabytes: kilobytes / 1000 };
}

const shop = (DATABASE, more) => ({
  start: `node "${inProject("test/apps/plain/pooled.js")}"`,
  env: { SECRET: "${HOOKLADDER_SECRET}", DATABASE },
  webhook: "/webhook",
  new_order: "POST /orders",
  ...more,
});

const learning = (database, more) => shop("${HOOKLADDER_DATABASE}", { database, ...more });

export async function* database() {
  const servers = databaseServers();
  for (const [kind, name] of Object.entries(NAMES)) {
    const large = kind === "sqlite" ? join(scratch, "million.db") : await servers.newDatabase(kind);
    await run(
      learning(large, { seed: MILLION_ORDERS.map((sql) => ({ sql })), hook_timeout: "5m" }),
      "--only",
      "genuine",
    );
    let peak = 0;
    const [probed, learned, amongMany] = await medians(
      ROUNDS,
      async () => (await run(shop(await servers.newDatabase(kind), HOOKS))).seconds,
      async () => (await run(learning(await servers.newDatabase(kind)))).seconds,
      async () => {
        const { seconds, megabytes } = await run(learning(large));
        peak = Math.max(peak, megabytes);
        return seconds;
      },
    );
    yield { work: `\`test\` by ${name}`, unit: "s", value: learned, baseline: ["by HTTP hooks", probed], atMost: 1.2 };
    yield {
      work: "With a million orders and parcels",
      unit: "s",
      value: amongMany,
      baseline: ["with none", learned],
      atMost: 1.5,
    };
    yield { work: "Its highest resident memory", unit: "MB", value: peak, baseline: ["the limit", 300], atMost: 1 };
  }
  await servers.stop();
}
