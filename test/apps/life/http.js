import { createServer } from "node:http";

export const bug = (name) => process.env.BUG === name;
export const origin = `http://127.0.0.1:${process.env.PORT}`;
export const isCount = (value) => Number.isInteger(value) && value >= 1 && value <= 20;

export function required(name) {
  if (!process.env[name]?.trim()) throw new Error(`${name} is not set`);
  return process.env[name];
}

function jsonIn(body) {
  try {
    return JSON.parse(body) ?? {};
  } catch {
    return {};
  }
}

/** Serves routes such as "GET /orders/:id". Each returns [status, body], and one that throws is answered with 503. */
export function serve(routes) {
  const table = Object.entries(routes).map(([route, run]) => [new RegExp(`^${route.replace(":id", "([^/]+)")}$`), run]);
  async function answer(request) {
    const url = new URL(request.url, origin);
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = Buffer.concat(chunks);
    for (const [pattern, run] of table) {
      const match = pattern.exec(`${request.method} ${url.pathname}`);
      if (match)
        return run({ id: match[1], query: url.searchParams, headers: request.headers, body, json: jsonIn(body) });
    }
    return [404];
  }
  createServer(async (request, response) => {
    const [status, body = {}] = await answer(request).catch((error) => {
      console.error(error.message);
      return [503];
    });
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(Number(process.env.PORT), "127.0.0.1");
}
