import * as z from "zod";
import type { ServerSettings } from "../../control/settings.ts";
import { loadGateway } from "../../gateways/list.ts";
import { optionsSchemaOf } from "../../gateways/options.ts";
import type { readConfigFile } from "../../shared/config/config-file.ts";
import { configuredEndpoints, options } from "../../shared/config/options.ts";
import { badInput, HookladderError } from "../../shared/errors.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { check } from "../../shared/input/validate.ts";
import { withValues } from "../../shared/paths.ts";
import { assignmentOf } from "./read.ts";

export interface ServerFlags {
  config?: string;
  gateway?: string;
  gatewayOption?: string[];
  port?: string;
  host?: string;
  token?: string;
  publicUrl?: string;
  deadline?: string;
  db?: string;
  speed?: string;
  strictUrls?: boolean;
  json?: boolean;
}

export function checked<T extends z.ZodType>(flag: string, schema: T, text: string): z.output<T> {
  const result = check(schema, text);
  if ("problems" in result) throw badInput(`${flag}: ${result.problems[0]?.cause}`);
  return result.value;
}

/** `typed` has each flag's text under the name of its setting. */
export function checkedFlags<T extends z.ZodType>(schema: T, typed: object): z.output<T> {
  const result = check(schema, Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== undefined)));
  if ("value" in result) return result.value;
  throw badInput(
    result.problems.map(({ path, cause }) => `--${String(path[0]).replace("_", "-")}: ${cause}`).join("\n"),
  );
}

/** The config file's settings, with the flags laid over them. */
export async function settingsOf(
  flags: ServerFlags,
): Promise<ServerSettings & { inFile?: ReturnType<typeof readConfigFile> }> {
  const { config, gateway, port, host, token, publicUrl, deadline, db, speed, strictUrls } = flags;
  const typed = {
    gateway,
    port,
    host,
    token: token || undefined,
    public_url: publicUrl,
    deadline,
    db,
    speed,
    strict_urls: strictUrls,
  };
  const given = checkedFlags(options, typed);
  const inFile =
    config === undefined
      ? undefined
      : (await import("../../shared/config/config-file.ts")).readConfigFile(config, process.env);
  const { gateway: name, ...settings } = { ...inFile?.settings, ...given };
  if (flags.gatewayOption)
    settings.gateway_options = withValues(
      settings.gateway_options ?? {},
      Object.fromEntries(flags.gatewayOption.map((each) => assignmentOf("--gateway-option", each))),
    );
  // A database that is named may have a gateway of its own, which is then played.
  if (name === undefined && settings.db !== undefined) return { ...settings, inFile };
  const loaded = await loadGateway(name).catch((error) => {
    const cause = error instanceof HookladderError && error.fields?.gateway;
    if (!cause) throw error;
    throw inFile && gateway === undefined
      ? inFile.file.refuse([{ path: ["gateway"], cause }])
      : badInput(`--gateway: ${cause}`, error.code);
  });
  inFile?.file.read(
    z.looseObject({
      endpoints: configuredEndpoints(gatewayFields(loaded)),
      gateway_options: optionsSchemaOf(loaded).optional(),
    }),
  );
  return { ...settings, gateway: loaded, inFile };
}
