import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { digestOf, HMAC_OF_BODY } from "../../src/gateways/signing/scheme.ts";

test.each(["sha1", "sha256", "sha512"])("HMAC with %s is Node's own, for keys and texts of any length", (name) => {
  const scheme = { ...HMAC_OF_BODY, algorithm: `hmac-${name}`, key: "hex" };
  const keys = fc.uint8Array({ maxLength: 200, size: "max" });
  const texts = fc.string({ unit: "binary", maxLength: 3000, size: "max" });
  const property = fc.property(keys, texts, (key, text) => {
    const secret = Buffer.from(key).toString("hex");
    expect(digestOf(scheme, secret, text)).toBe(createHmac(name, key).update(text).digest("hex"));
  });
  fc.assert(property, { seed: 2104, numRuns: 300 });
});
