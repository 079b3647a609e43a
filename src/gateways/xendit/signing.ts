import type { Signing } from "../gateway.ts";
import { JSON_BODY } from "../signing/formats.ts";
import { HMAC_OF_BODY } from "../signing/scheme.ts";
import { createSigner, type Signer } from "../signing/signer.ts";

const plain = createSigner({
  format: JSON_BODY,
  headers: [],
  // In lower case, since PHP handlers look it up by its exact name.
  scheme: { ...HMAC_OF_BODY, algorithm: "token", headers: ["x-callback-token"] },
  timestampFormat: "seconds",
  tolerance: { behindMs: null, aheadMs: null },
  bodyValues: [],
});
const signer: Signer = { ...plain, newSecret: () => plain.newSecret().slice(0, 48) };

export const signing: Signing = { name: "xendit", title: "Xendit", signer };
