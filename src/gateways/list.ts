// Every gateway that has a name. One that is written as code is a line here, and a profile is a file in gateways/.

import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isProfilePath } from "../shared/config/profile-path.ts";
import { invalidField } from "../shared/errors.ts";
import { spellingHint } from "../shared/input/spelling.ts";
import { packagePath } from "../shared/package-info.ts";
import type { Gateway, Signing } from "./gateway.ts";

interface InCode {
  whole(): Promise<{ gateway: Gateway }>;
  signing(): Promise<{ signing: Signing }>;
}

const IN_CODE = new Map<string, InCode>([
  ["kasera", { whole: () => import("./kasera/gateway.ts"), signing: () => import("./kasera/signing.ts") }],
  ["stripe", { whole: () => import("./stripe/gateway.ts"), signing: () => import("./stripe/signing.ts") }],
  ["midtrans", { whole: () => import("./midtrans/gateway.ts"), signing: () => import("./midtrans/signing.ts") }],
  ["xendit", { whole: () => import("./xendit/gateway.ts"), signing: () => import("./xendit/signing.ts") }],
]);

export const DEFAULT_GATEWAY = "kasera";

const shippedProfiles = () => readdirSync(packagePath("gateways")).map((file) => basename(file, ".yaml"));

export const gatewayNames = (): string[] => [...IN_CODE.keys(), ...shippedProfiles()];

async function loadProfile(path: string): Promise<Gateway> {
  const { readProfile } = await import("./profile/read.ts");
  return readProfile(path, [...IN_CODE.keys()]);
}

/** By name, or from a profile's path. */
export async function loadGateway(given = DEFAULT_GATEWAY): Promise<Gateway> {
  if (isProfilePath(given)) return { ...(await loadProfile(given)), file: resolve(given) };
  const name = given.toLowerCase();
  const inCode = IN_CODE.get(name);
  if (inCode) return (await inCode.whole()).gateway;
  if (shippedProfiles().includes(name)) return loadProfile(packagePath(`gateways/${name}.yaml`));
  const hint = spellingHint(name, gatewayNames());
  throw invalidField(
    "gateway",
    `"${given}" is neither a gateway nor the path of a .yaml profile; ${hint}`,
    "unknown_gateway",
  );
}

/** Loads less than the whole gateway, where it can. */
export const loadSigning = async (given: string): Promise<Signing> =>
  (await IN_CODE.get(given)?.signing())?.signing ?? loadGateway(given);

/** The names of the gateways whose libraries are in this list of a project's dependencies. */
export async function gatewaysUsedBy(dependencies: string): Promise<string[]> {
  const inCode = await Promise.all([...IN_CODE.keys()].map((name) => loadGateway(name)));
  const used = inCode.filter(({ api }) => api?.sdkPattern.test(dependencies)).map(({ name }) => name);
  return /standard-?webhooks|svix/i.test(dependencies) ? [...used, "standard"] : used;
}
