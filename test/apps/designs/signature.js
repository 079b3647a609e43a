import { createHmac } from "node:crypto";
import { bug } from "./bugs.js";

const { SECRET } = process.env;
const mac = (text) => createHmac("sha256", SECRET).update(text).digest("hex");

function isInWindow(timestamp) {
  const age = Date.now() / 1000 - timestamp;
  if (bug("no-window")) return age > -300;
  if (bug("window-has-one-side")) return age <= 300;
  return Math.abs(age) <= (bug("narrow-window") ? 30 : 300);
}

export function isSigned(headers, body) {
  if (!SECRET) return bug("skips-check-without-secret");
  if (bug("falls-back-on-legacy") && headers["kasera-signature"] === mac(body)) return true;
  const entries = (headers["kasera-signature-v1"] ?? "").split(",");
  const timestamp = entries.find((entry) => entry.startsWith("t="))?.slice(2);
  const signed = bug("signs-parsed-body") ? JSON.stringify(JSON.parse(body)) : body;
  const read = bug("reads-last-signature") ? entries.slice(-1) : entries;
  return isInWindow(timestamp) && read.includes(`v1=${mac(`${timestamp}.${signed}`)}`);
}
