// Makes the same calls at a vendor's sandbox and at the simulator, and prints how the answers' shapes differ.
import { randomUUID } from "node:crypto";
import { parseArgs } from "node:util";
import { createSimulator } from "../../dist/index.js";
import { VENDORS } from "./calls.js";
import { differences } from "./shapes.js";

const DEADLINE_MS = 30_000;

function stop(code, message) {
  console.error(message);
  process.exit(code);
}

async function answersOf({ play, headersOf }, key, originOf) {
  const answers = new Map();
  await play(async (name, line, body) => {
    const [method, path] = line.split(" ");
    const isJson = !(body instanceof URLSearchParams);
    const response = await fetch(originOf(path) + path, {
      method,
      headers: {
        ...headersOf(key),
        accept: "application/json",
        ...(method === "POST" && { "idempotency-key": randomUUID() }),
        ...(body && isJson && { "content-type": "application/json" }),
      },
      body: isJson ? JSON.stringify(body) : body,
      redirect: "error",
      signal: AbortSignal.timeout(DEADLINE_MS),
    }).catch((error) => stop(3, `${originOf(path)} gave no answer: ${error.cause?.message ?? error.message}`));
    if (response.status === 401) stop(3, `${originOf(path)} refused the key.`);
    const json = await response.json().catch(() => ({}));
    answers.set(name, { status: response.status, json });
    return json;
  });
  return answers;
}

const { vendor: standIn } = parseArgs({ options: { vendor: { type: "string" } } }).values;
const chosen = Object.entries(VENDORS)
  .map(([gateway, vendor]) => ({ gateway, ...vendor, key: process.env[vendor.variable]?.trim() }))
  .filter(({ key }) => key);
const variables = Object.values(VENDORS).map(({ variable }) => variable);
if (chosen.length === 0) stop(2, `Give a sandbox's key in one or more of ${variables.join(", ")}.`);
for (const { variable, prefixes, key } of chosen)
  if (!prefixes.some((prefix) => key.startsWith(prefix)))
    stop(2, `${variable} must begin with ${prefixes.join(" or ")}. Any other may be a live key, so nothing was sent.`);

for (const vendor of chosen) {
  const theirs = await answersOf(vendor, vendor.key, standIn ? () => standIn : vendor.originOf);
  const sim = await createSimulator({ gateway: vendor.gateway });
  const ours = await answersOf(vendor, `${vendor.prefixes[0]}any`, () => sim.url).finally(() => sim.close());
  for (const [name, answer] of theirs) {
    const found = differences(answer, ours.get(name));
    console.log(`${found.length > 0 ? "differs" : "same   "}  ${vendor.gateway}: ${name} (${answer.status})`);
    for (const line of found) console.log(`         ${line}`);
  }
}
