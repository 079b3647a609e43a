import { randomBytes } from "node:crypto";
import type { Tree } from "../../shared/paths.ts";
import type { Signing } from "../gateway.ts";
import { type BodyFormat, JSON_BODY } from "../signing/formats.ts";
import { digestOf, HMAC_OF_BODY, type Scheme } from "../signing/scheme.ts";
import { createSigner, type Signer } from "../signing/signer.ts";
import { parseTemplate } from "../signing/template.ts";

/** Real bodies have their keys in reverse alphabetical order, the signature's among them. */
export const MIDTRANS_FORMAT: BodyFormat = {
  ...JSON_BODY,
  encode(payload) {
    const ordered: Tree = {};
    for (const key of Object.keys(payload).sort().reverse()) ordered[key] = payload[key];
    return JSON.stringify(ordered);
  },
};

const SCHEME: Scheme = {
  ...HMAC_OF_BODY,
  algorithm: "sha512",
  headers: [],
  field: "signature_key",
  content: parseTemplate("{field:order_id}{field:status_code}{field:gross_amount}{secret}"),
};

const plain = createSigner({
  format: MIDTRANS_FORMAT,
  headers: [
    ["Accept", ["application/json"]],
    ["User-Agent", ["Veritrans"]],
  ],
  scheme: SCHEME,
  timestampFormat: "seconds",
  tolerance: { behindMs: null, aheadMs: null },
  bodyValues: [],
});

export const midtransSigner: Signer = { ...plain, newSecret: () => `SB-Mid-server-${randomBytes(12).toString("hex")}` };

/** For a handler that hashes 150000 where the body says "150000.00". */
export const wholeAmountSigner: Signer = {
  ...midtransSigner,
  sign(event, params, forging) {
    const signed = forging?.signedAs ?? event;
    return plain.sign(event, params, {
      ...forging,
      signedAs: { ...signed, body: signed.body.replace(/("gross_amount":"\d+)\.00"/, '$1"') },
    });
  },
};

export const signatureKeyOf = ({ order_id, status_code, gross_amount }: Tree, serverKey: string) =>
  digestOf(SCHEME, serverKey, `${order_id}${status_code}${gross_amount}${serverKey}`);

export const signing: Signing = { name: "midtrans", title: "Midtrans", signer: midtransSigner };
