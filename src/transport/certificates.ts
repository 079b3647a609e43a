import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { invalidField, messageOf } from "../shared/errors.ts";

export function readCertificates(path: string): string {
  try {
    const pem = readFileSync(path, "utf8");
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw invalidField("ca_file", `can't read a PEM certificate from ${path} (${messageOf(error)})`);
  }
}
