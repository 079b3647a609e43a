// Files that make a program trust the run's authority, beside those that it trusts anyway.

import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { rootCertificates } from "node:tls";

const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** The certificates in the user's own file, or else the system's, and then the authority. */
export function bundleWith(authority: string, usersFile: string | undefined): string {
  const file = [usersFile, ...SYSTEM_BUNDLES].find(
    (path) => path && statSync(path, { throwIfNoEntry: false })?.isFile(),
  );
  return `${file ? readFileSync(file, "latin1") : rootCertificates.join("\n")}\n${authority}`;
}

const JKS = { magic: 0xfeedfeed, version: 2, trustedEntry: 2, password: "changeit", salt: "Mighty Aphrodite" };

/** The same as a JKS file, since Java reads no PEM. Its keytool would add half a second to every start. */
export function javaTrustStore(bundle: string): Buffer {
  const number = (value: number, bytes = 4) => Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex");
  const text = (value: string) => [number(value.length, 2), Buffer.from(value)];
  const certificates = [...bundle.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)/g)];
  const entries = certificates.flatMap(([, base64 = ""], index) => {
    const der = Buffer.from(base64, "base64");
    return [number(JKS.trustedEntry), ...text(String(index)), number(0, 8), ...text("X.509"), number(der.length), der];
  });
  const store = Buffer.concat([number(JKS.magic), number(JKS.version), number(certificates.length), ...entries]);
  const digest = createHash("sha1")
    .update(Buffer.from(JKS.password, "utf16le").swap16())
    .update(JKS.salt)
    .update(store);
  return Buffer.concat([store, digest.digest()]);
}
