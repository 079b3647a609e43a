import { stringify } from "yaml";

export interface Found {
  gateway: string;
  hasApi: boolean;
  start: string;
  startNote: string | undefined;
  setup: string | undefined;
  env: Record<string, string>;
  /** Read by the application, and given no value here. */
  otherNames: string[];
  webhook: string;
  checkout: string | undefined;
  subscribing: { path?: string; prices: string[] } | undefined;
  sellsOrders: boolean;
  database: string | undefined;
  services: string[];
}

const SHOWN_NAMES = 30;
const SHOWN_PRICES = 10;

const scalar = (text: string) => stringify(text, { lineWidth: 0 }).trim();

const orderHooks = (
  hasApi: boolean,
  checkout: string | undefined,
) => `  # Makes one unpaid order, as a buyer would. ${hasApi ? "Unless that creates a payment at the gateway, it" : "It"} has to
  # answer {"external_id": "order-1", "amount": 150000}.
  # new_order:
  #   - submit: /login
  #     form: { email: "\${HOOKLADDER_EMAIL}", password: secret }
  #   - request: POST ${checkout ?? "/orders"}
  #     json: { quantity: 1 }

  # Needed only without a database above. It says how often an order was fulfilled, and its status:
  # {"effects": 1, "state": "paid"}. Count shipments or credits, not a flag: a flag can't say 2.
  # probe: GET /test/orders/\${HOOKLADDER_EXTERNAL_ID}

`;

const subscriberHooks = (
  path = "/upgrade",
) => `  # Makes a user and signs them in. The two hooks below get their cookies.
  # new_subscriber:
  #   - request: POST /signup
  #     json: { email: "\${HOOKLADDER_EMAIL}", password: a-long-secret }

  # Ends in a checkout, or in a subscription made by the API.
  # subscribe: POST ${path}

  # A page that answers 2xx only to a subscriber, or JSON such as {"access": true, "plan": "team"}.
  # access: GET /account

`;

const pricesText = (ids: string[]) => `
# The prices that the application sells, under the ids that it uses. The amounts here are made up.
gateway_options:
  prices:
${(ids.length > 0 ? ids.slice(0, SHOWN_PRICES) : ["price_example"]).map((id, index) => `    ${id}: { amount: ${1000 * (index + 1)}, interval: month }\n`).join("")}`;

export function configText({
  gateway,
  hasApi,
  start,
  startNote,
  setup,
  env,
  otherNames,
  webhook,
  checkout,
  subscribing,
  sellsOrders,
  database,
  services,
}: Found): string {
  const variables = [
    ...Object.entries(env).map(([name, value]) => `${name}: ${scalar(value)}`),
    ...(otherNames.length > 0
      ? ["# Its other variables:", ...otherNames.slice(0, SHOWN_NAMES).map((name) => `# ${name}:`)]
      : []),
  ];
  return `# How \`hookladder test\` starts your application and sees inside it.

# \`hookladder gateways\` lists the choices. For any other sender, give a profile's path.
gateway: ${scalar(gateway)}
${subscribing ? pricesText(subscribing.prices) : ""}
app:
  # Runs once before the first start. Check that it reaches a database for tests.
  # setup: ${scalar(setup ?? "./migrate")}

  # It has to stay in the foreground.${startNote ? ` ${startNote}` : ""}
  start: ${scalar(start)}

  # \${HOOKLADDER_TMP} is a folder that lasts for one run, as for a SQLite file.
  env:
${variables.map((line) => `    ${line}`).join("\n")}

  # Its database, in which Hookladder learns what a payment changes: a SQLite file, or a postgres:// or mysql:// URL.
  # Give the application \${HOOKLADDER_DATABASE} for it.
  ${database ? "" : "# "}database: ${scalar(database ?? "postgres://localhost/shop_test")}

  # Hosts that Hookladder answers for. A call that a payment causes counts as one of its effects.
  ${services.length > 0 ? "" : "# "}services: [${services.join(", ") || "api.resend.com"}]

  # Refuses its calls to other hosts, so that made-up orders send no real mail.
  offline: true

  # Your webhook handler: a path on $PORT, or a whole URL.
  webhook: ${scalar(webhook)}

  # A path that answers 2xx once it is ready. Without one, it is ready when the port accepts.
  # ready: /health

  # A hook is a request, a shell command, or a list of steps that share cookies.

${sellsOrders ? orderHooks(hasApi, checkout) : ""}${subscribing ? subscriberHooks(subscribing.path) : ""}# Scenario files or folders of your own.
# scenarios: [scenarios/]
`;
}
