// Every gateway that has a name. One that is written as code is a line here, and a profile is a file in gateways/.

import { readdirSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isProfilePath } from "../shared/config/profile-path.ts";
import { invalidField } from "../shared/errors.ts";
import { spellingHint } from "../shared/input/spelling.ts";
import { packagePath } from "../shared/package-info.ts";
import type { Gateway } from "./gateway.ts";

const IN_CODE: Record<string, () => Promise<{ gateway: Gateway }>> = {
  kasera: () => import("./kasera/gateway.ts"),
  stripe: () => import("./stripe/gateway.ts"),
  midtrans: () => import("./midtrans/gateway.ts"),
  xendit: () => import("./xendit/gateway.ts"),
};

export const DEFAULT_GATEWAY = "kasera";

const shippedProfiles = () => readdirSync(packagePath("gateways")).map((file) => basename(file, ".yaml"));

export const gatewayNames = (): string[] => [...Object.keys(IN_CODE), ...shippedProfiles()];

async function loadProfile(path: string): Promise<Gateway> {
  const { readProfile } = await import("./profile/read.ts");
  return readProfile(path, Object.keys(IN_CODE));
}

/** By name, or from a profile's path. */
export async function loadGateway(given = DEFAULT_GATEWAY): Promise<Gateway> {
  if (isProfilePath(given)) return { ...(await loadProfile(given)), file: resolve(given) };
  const name = given.toLowerCase();
  const inCode = Object.hasOwn(IN_CODE, name) ? IN_CODE[name] : undefined;
  if (inCode) return (await inCode()).gateway;
  if (shippedProfiles().includes(name)) return loadProfile(packagePath(`gateways/${name}.yaml`));
  const hint = spellingHint(name, gatewayNames());
  throw invalidField(
    "gateway",
    `"${given}" is neither a gateway nor the path of a .yaml profile; ${hint}`,
    "unknown_gateway",
  );
}
