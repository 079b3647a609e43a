import { BUGS } from "./bugs.js";

function required(name) {
  if (!process.env[name]) throw new Error(`${name} is required`);
  return process.env[name];
}

// Every SDK falls back to its real host, so the shop starts only with a loopback one to use in its place.
export const GATEWAY_URL = required("GATEWAY_URL").replace(/\/$/, "");
if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(GATEWAY_URL)) throw new Error("GATEWAY_URL must be http://127.0.0.1:<port>");

export const DESIGN = required("DESIGN");
if (!Object.hasOwn(BUGS, DESIGN)) throw new Error(`DESIGN must be one of ${Object.keys(BUGS).join(", ")}`);

// A misspelt BUG would otherwise run the sound shop.
const { BUG } = process.env;
if (BUG && !Object.hasOwn(BUGS[DESIGN], BUG)) throw new Error(`${DESIGN} has no bug named ${BUG}`);
export const bug = (name) => name === BUG;

export const PORT = Number(required("PORT"));
export const DATABASE = required("DATABASE");
export const SECRET = required("SECRET");
// Midtrans has one key for both its API and its notifications.
export const GATEWAY_KEY = DESIGN.startsWith("midtrans") ? SECRET : required("GATEWAY_KEY");
export const API_TIMEOUT_MS = 2000;
