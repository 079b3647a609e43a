// A subscription service. DESIGN chooses how it handles webhooks, and BUG plants one mistake in that design.
import { createServer } from "node:http";
import Stripe from "stripe";
import { accounts } from "./accounts.js";
import { BUGS } from "./bugs.js";
import { asks } from "./designs/asks.js";
import { inbox } from "./designs/inbox.js";
import { versions } from "./designs/versions.js";
import { sellOrders } from "./orders.js";
import { common } from "./planted/common.js";
import { fresh } from "./planted/fresh.js";
import { handling } from "./planted/handling.js";
import { rules } from "./rules.js";
import { openStore } from "./store.js";

const { env } = process;
const DESIGNS = { asks, inbox, versions };

function refuse(reason) {
  console.error(reason);
  process.exit(1);
}

for (const name of ["STRIPE_URL", "STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET", "DATABASE"]) {
  if (!env[name]) refuse(`Set ${name}.`);
}
if (env.BUG && !Object.hasOwn(BUGS, env.BUG)) refuse(`There is no bug named ${env.BUG}.`);
const bug = BUGS[env.BUG];
const design = env.DESIGN || bug?.design;
if (!Object.hasOwn(DESIGNS, design)) refuse(`Set DESIGN to one of: ${Object.keys(DESIGNS).join(", ")}.`);
if (bug && bug.design !== design) refuse(`${env.BUG} needs DESIGN=${bug.design}.`);

const { hostname: host, port } = new URL(env.STRIPE_URL);
const stripe = new Stripe(env.STRIPE_SECRET_KEY, { host, port: port || 80, protocol: "http", timeout: 5000 });

// The parts call each other through this one object, so a bug can replace any single step.
const app = { stripe, trialDays: Number(env.TRIAL_DAYS || 0), ...openStore(env.DATABASE) };
Object.assign(app, rules(app), accounts(app), DESIGNS[design](app));
if (bug) ({ ...common, ...fresh, ...handling })[env.BUG](app);
app.start?.();

const signedIn = (route) => (request) => {
  const user = app.userWith(/(?:^|;\s*)session=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  return user ? route(user, `http://${request.headers.host}`) : [401, { error: "Join first." }];
};

const routes = {
  "POST /join": (_request, body) => {
    const email = attempt(() => JSON.parse(body).email);
    if (typeof email !== "string" || !email) return [400, { error: "Give an email." }];
    return [200, { email }, { "set-cookie": `session=${app.join(email)}; Path=/; HttpOnly; SameSite=Lax` }];
  },
  "POST /upgrade": signedIn(async (user, origin) => {
    const url = await app.checkout(user, origin);
    return url ? [200, { url }] : [409, { error: "You already have a subscription." }];
  }),
  "GET /me": signedIn((user) => [200, app.me(user)]),
  "POST /webhook": async ({ headers }, body) => {
    const event = attempt(() =>
      stripe.webhooks.constructEvent(body, headers["stripe-signature"], env.STRIPE_WEBHOOK_SECRET),
    );
    if (!event) return [400, { error: "Bad signature." }];
    await app.receive(event);
    return [200, { received: true }];
  },
};

if (env.ORDERS) sellOrders(app, routes);

function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function answer(request) {
  try {
    const body = Buffer.concat(await request.toArray());
    const route = routes[`${request.method} ${request.url.split("?")[0]}`];
    return route ? await route(request, body) : [404, { error: "Not found." }];
  } catch (error) {
    // A 500 has Stripe send the event again, which is the cure for a locked database too.
    console.error(`${request.method} ${request.url}: ${error.message}`);
    return [500, { error: "Try again." }];
  }
}

const server = createServer(async (request, response) => {
  const [status, json, headers] = await answer(request);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
});
server.listen(Number(env.PORT ?? 0), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
