import { createServer } from "node:http";
import { config, stripe } from "./config.js";
import { join, profile, userByToken } from "./members.js";
import { upgrade } from "./upgrade.js";
import { receive } from "./webhook.js";

const signedIn = (route) => (request) => {
  const token = /(?:^|;\s*)sid=([^;]+)/.exec(request.headers.cookie ?? "")?.[1];
  const user = token && userByToken(token);
  return user ? route(user, request) : [401, { error: "Join first" }];
};

async function bodyOf(request) {
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  return Buffer.concat(chunks);
}

const routes = {
  "POST /join": async (request) => {
    const body = await bodyOf(request);
    let email;
    try {
      ({ email } = JSON.parse(body));
    } catch {
      return [400, { error: "Send a JSON object" }];
    }
    if (typeof email !== "string" || !email.includes("@")) return [400, { error: "Give an email" }];
    return [200, { email }, { "set-cookie": `sid=${join(email)}; Path=/; HttpOnly; SameSite=Lax` }];
  },

  "POST /upgrade": signedIn(async (user, request) => {
    const payment = await upgrade(user.id, `http://127.0.0.1:${request.socket.localPort}`);
    return payment ? [200, payment] : [409, { error: "You already subscribe" }];
  }),

  "GET /me": signedIn((user) => [200, profile(user)]),

  "POST /webhook": async (request) => {
    const body = await bodyOf(request);
    let event;
    try {
      event = stripe.webhooks.constructEvent(body, request.headers["stripe-signature"], config.webhookSecret);
    } catch {
      return [400, { error: "Bad signature" }];
    }
    // Answered only once it is committed, so that Stripe sends again whatever a crash cuts short.
    await receive(event);
    return [200, { received: true }];
  },
};

async function answer(request) {
  const route = routes[`${request.method} ${request.url.split("?")[0]}`];
  try {
    return route ? await route(request) : [404, { error: "Not found" }];
  } catch (error) {
    console.error(`${request.method} ${request.url}: ${error.message}`);
    return [500, { error: "Something went wrong" }];
  }
}

const server = createServer(async (request, response) => {
  const [status, body, headers] = await answer(request);
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body));
});
server.listen(config.port, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
