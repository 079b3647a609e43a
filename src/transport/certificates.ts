import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { invalidField, messageOf } from "../shared/errors.ts";

/** A list of certificates replaces all that Node trusts, so those are listed again. */
export function trusting(path: string): SecureContext {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  try {
    const pem = readFileSync(path, "utf8");
    new X509Certificate(pem);
    // Node has itself warned of an extra file that is missing.
    return createSecureContext({
      ca: [...rootCertificates, ...(extra && existsSync(extra) ? [readFileSync(extra)] : []), pem],
    });
  } catch (error) {
    throw invalidField("ca_file", `can't read a PEM certificate from ${path} (${messageOf(error)})`);
  }
}
