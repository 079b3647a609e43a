import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { inProject } from "./processes.js";
import { tempFolder } from "./servers.js";

const prices = {
  price_team: { amount: 2000, interval: "month", lookup_key: "team" },
  price_firm: { amount: 9000, interval: "month", lookup_key: "firm" },
};

/** A config file for one of the services in test/apps. */
export function service(folder, env, { options, ...app } = {}) {
  const config = join(tempFolder(), "hookladder.yaml");
  const all = {
    start: `"${process.execPath}" "${inProject(`test/apps/${folder}/server.js`)}"`,
    env: {
      STRIPE_URL: "${HOOKLADDER_URL}",
      STRIPE_SECRET_KEY: "${HOOKLADDER_API_KEY}",
      STRIPE_WEBHOOK_SECRET: "${HOOKLADDER_SECRET}",
      DATABASE: "${HOOKLADDER_TMP}/app.db",
      ...env,
    },
    database: "${HOOKLADDER_TMP}/app.db",
    webhook: "/webhook",
    new_subscriber: [{ request: "POST /join", json: { email: "${HOOKLADDER_EMAIL}" } }],
    subscribe: "POST /upgrade",
    access: "GET /me",
    ...app,
  };
  writeFileSync(config, stringify({ gateway: "stripe", gateway_options: { prices, ...options }, app: all }));
  return config;
}

export const flagged = ({ audit }) =>
  audit.checks
    .filter(({ verdict }) => verdict !== "pass" && verdict !== "n/a")
    .map(({ id, verdict }) => `${verdict} ${id}`);
