import { MINUTE_MS } from "../../shared/time.ts";
import type { Signing } from "../gateway.ts";
import { derivedHex } from "../ids.ts";
import { type BodyFormat, JSON_BODY } from "../signing/formats.ts";
import { HMAC_OF_BODY } from "../signing/scheme.ts";
import { createSigner, type Signer } from "../signing/signer.ts";
import { parseTemplate } from "../signing/template.ts";

const FAKE_V0 = `,v0=${derivedHex("v0").repeat(2)}`;

export const format: BodyFormat = {
  ...JSON_BODY,
  contentType: "application/json; charset=utf-8",
  encode: (payload) => JSON.stringify(payload, null, 2),
};

const plain = createSigner({
  format,
  headers: [
    ["User-Agent", ["Stripe/1.0 (+https://stripe.com/docs/webhooks)"]],
    ["Accept", ["*/*; q=0.5, application/xml"]],
    ["Cache-Control", ["no-cache"]],
  ],
  scheme: {
    ...HMAC_OF_BODY,
    headers: ["Stripe-Signature"],
    content: parseTemplate("{timestamp}.{body}"),
    value: parseTemplate("t={timestamp},{signatures}"),
    entry: parseTemplate("v1={signature}"),
    separator: ",",
  },
  timestampFormat: "seconds",
  // Of Stripe's SDKs, only PHP's refuses a timestamp that is ahead.
  tolerance: { behindMs: 5 * MINUTE_MS, aheadMs: null },
  bodyValues: [["id", parseTemplate("{id}")]],
});

const signer: Signer = {
  ...plain,
  // The prefix is part of the key.
  newSecret: () => `whsec_${plain.newSecret()}`,
  sign(event, params, forging) {
    const outgoing = plain.sign(event, params, forging);
    const isTest = event.body.lastIndexOf('\n  "livemode": false') >= 0;
    if (isTest && outgoing.headers["Stripe-Signature"] && !forging?.rewrite)
      outgoing.headers["Stripe-Signature"] += FAKE_V0;
    return outgoing;
  },
};

export const compacting: Signer = {
  ...signer,
  sign(event, params, forging) {
    const payload = format.decode(event.body);
    return signer.sign(payload ? { ...event, body: JSON.stringify(payload) } : event, params, forging);
  },
};

export const signing: Signing = { name: "stripe", title: "Stripe", signer };
