import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { inProject, MAIN, start } from "./processes.js";
import { tempFolder } from "./servers.js";

export const STARTS = {
  Node: `"${process.execPath}" "${inProject("test/apps/plain/server.js")}"`,
  PHP: `php -S 127.0.0.1:$PORT "${inProject("test/apps/plain/index.php")}"`,
};

/** The `app` section for the plain shop. */
export const plainApp = ({ env, ...more } = {}) => ({
  start: STARTS.Node,
  env: { SECRET: "${HOOKLADDER_SECRET}", DATABASE: "${HOOKLADDER_TMP}/shop.db", ...env },
  webhook: "/webhook",
  new_order: "POST /orders",
  probe: "GET /probe/${HOOKLADDER_EXTERNAL_ID}",
  ...more,
});

/** A folder with a config file and a scenario, case.yaml. Its runs get a temporary folder of their own. */
export function project(app, scenario = { steps: ["pay", { expect: { effects: 1 } }] }) {
  const [cwd, temporary] = [tempFolder(), tempFolder()];
  writeFileSync(join(cwd, "hookladder.yaml"), stringify({ app }));
  writeFileSync(join(cwd, "case.yaml"), stringify(scenario));
  return {
    cwd,
    temporary,
    test: (...words) => start([MAIN, "test", ...words], { cwd, env: { TMPDIR: temporary } }),
    explore: (...words) => start([MAIN, "explore", ...words], { cwd, env: { TMPDIR: temporary } }),
    read: (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : undefined),
  };
}

/** A process that has ended but hasn't been reaped doesn't count. */
export function isRunning(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid).trim()])
      .toString()
      .startsWith("Z");
  } catch {
    return false;
  }
}

function folderOf(design) {
  if (["inline", "inbox", "asks"].includes(design)) return "designs";
  return ["independent", "sequences"].includes(design) ? design : "gateways";
}

/** The `app` section for one of the shops with planted bugs. */
export const shop = (DESIGN, BUG = "", effect_timeout = "30s") => ({
  start: `"${process.execPath}" "${inProject(`test/apps/${folderOf(DESIGN)}/server.js`)}"`,
  env: {
    DESIGN,
    BUG,
    SECRET: "${HOOKLADDER_SECRET}",
    DATABASE: "${HOOKLADDER_TMP}/shop.db",
    GATEWAY_URL: "${HOOKLADDER_URL}",
    GATEWAY_KEY: "${HOOKLADDER_API_KEY}",
  },
  webhook: "/webhook",
  new_order: "POST /orders",
  probe: "GET /orders/${HOOKLADDER_EXTERNAL_ID}",
  invariant: "GET /books",
  break: "POST /database/down",
  repair: "POST /database/up",
  effect_timeout,
});

/** The `app` section for the shop that runs on any database. */
export const pooledApp = (database, WAY = "", { env, ...more } = {}) => ({
  start: `"${process.execPath}" "${inProject("test/apps/plain/pooled.js")}"`,
  env: { WAY, SECRET: "${HOOKLADDER_SECRET}", DATABASE: "${HOOKLADDER_DATABASE}", ...env },
  webhook: "/webhook",
  database,
  new_order: "POST /orders",
  effect_timeout: "3s",
  ...more,
});

/** The `app` section for the example shop, made slow or faulty. */
export const pacedShop = (WAYS, { env, ...more } = {}) => ({
  start: `"${process.execPath}" "${inProject("test/apps/paced/server.js")}"`,
  env: {
    WAYS,
    BASE_URL: "${HOOKLADDER_URL}",
    API_KEY: "${HOOKLADDER_API_KEY}",
    SECRET: "${HOOKLADDER_SECRET}",
    DATABASE: "${HOOKLADDER_TMP}/shop.db",
    ...env,
  },
  webhook: "/webhook",
  database: "${HOOKLADDER_TMP}/shop.db",
  new_order: "POST /orders",
  ...more,
});
