// A certificate authority for one run. Its key signs one certificate, and can't be read out of memory.

import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { AsnConvert } from "@peculiar/asn1-schema";
import * as asn1 from "@peculiar/asn1-x509";
import * as x509 from "@peculiar/x509";
import { DAY_MS } from "../../shared/time.ts";

export interface Certificates {
  authority: string;
  /** For all the hosts, with its key. */
  server: { cert: string; key: string };
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const NAME = "CN=Hookladder authority for one run";

/** Whoever trusts it trusts it for these names only, and for no address. */
function limitedTo(hosts: readonly string[]): x509.Extension {
  const subtrees = (names: Partial<asn1.GeneralName>[]) =>
    new asn1.GeneralSubtrees(names.map((name) => new asn1.GeneralSubtree({ base: new asn1.GeneralName(name) })));
  const constraints = new asn1.NameConstraints({
    permittedSubtrees: subtrees(hosts.map((dNSName) => ({ dNSName }))),
    excludedSubtrees: subtrees([{ iPAddress: "0.0.0.0/0" }, { iPAddress: "::/0" }]),
  });
  return new x509.Extension(asn1.id_ce_nameConstraints, true, AsnConvert.serialize(constraints));
}

export async function issueCertificates(hosts: readonly string[]): Promise<Certificates> {
  const newKeys = (isReadable: boolean) => webcrypto.subtle.generateKey(ALGORITHM, isReadable, ["sign", "verify"]);
  const [own, server] = await Promise.all([newKeys(false), newKeys(true)]);
  const common = {
    issuer: NAME,
    signingKey: own.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 90 * DAY_MS),
  };
  const authority = await x509.X509CertificateGenerator.create({
    ...common,
    subject: NAME,
    publicKey: own.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(own.publicKey),
      limitedTo(hosts),
    ],
  });
  const certificate = await x509.X509CertificateGenerator.create({
    ...common,
    subject: `CN=${hosts[0]}`,
    publicKey: server.publicKey,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(own.publicKey),
      new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: "dns" as const, value }))),
    ],
  });
  const key = KeyObject.from(server.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { authority: `${authority.toString("pem")}\n`, server: { cert: certificate.toString("pem"), key } };
}
