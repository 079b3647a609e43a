import { MINUTE_MS } from "../../shared/time.ts";
import type { Signing } from "../gateway.ts";
import { JSON_BODY } from "../signing/formats.ts";
import type { SigningRules } from "../signing/rules.ts";
import { HMAC_OF_BODY } from "../signing/scheme.ts";
import { createSigner, type Signer } from "../signing/signer.ts";
import { parseTemplate } from "../signing/template.ts";
import type { KaseraOptions } from "./options.ts";

const TOLERANCE_MS = 5 * MINUTE_MS;

const SIGNING: SigningRules = {
  format: JSON_BODY,
  headers: [["Kasera-Event-Id", parseTemplate("{id}")]],
  scheme: {
    ...HMAC_OF_BODY,
    headers: ["Kasera-Signature-V1"],
    content: parseTemplate("{timestamp}.{body}"),
    value: parseTemplate("t={timestamp},{signatures}"),
    entry: parseTemplate("v1={signature}"),
    separator: ",",
  },
  timestampFormat: "seconds",
  tolerance: { behindMs: TOLERANCE_MS, aheadMs: TOLERANCE_MS },
  bodyValues: [["id", parseTemplate("{id}")]],
};

export function signerOf({ legacy_signature = true }: KaseraOptions): Signer {
  const deprecated = legacy_signature ? { ...HMAC_OF_BODY, headers: ["Kasera-Signature"] } : undefined;
  const signer = createSigner({ ...SIGNING, deprecated });
  // The prefix is part of the key here, so it is no `keyPrefix`.
  return { ...signer, newSecret: () => `whsec_${signer.newSecret()}` };
}

export const signing: Signing = { name: "kasera", title: "Kasera Pay", signer: signerOf({}) };
