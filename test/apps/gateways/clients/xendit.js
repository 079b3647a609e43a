// The SDK has no webhook verifier, and no Sessions: what both designs share needs none of it.
import { bug, SECRET } from "../config.js";
import { parseObject, Refusal, sameSecret } from "../untrusted.js";

export const PRICE = { amount: 150_000, currency: "IDR" };

export function verifiedCallback(rawBody, headers) {
  const token = headers["x-callback-token"]?.slice(0, bug("token-prefix") ? SECRET.length : undefined);
  const skipped = bug("token-optional") && !token;
  if (!skipped && !sameSecret(token, SECRET)) throw new Refusal(401, "wrong x-callback-token");
  return parseObject(rawBody);
}
