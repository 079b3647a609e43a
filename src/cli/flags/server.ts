import type * as z from "zod";
import { options, type Settings } from "../../shared/config/options.ts";
import { badInput } from "../../shared/errors.ts";
import { check } from "../../shared/input/validate.ts";

export interface ServerFlags {
  config?: string;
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

/** The config file's settings, with the flags laid over them. */
export async function settingsOf(flags: ServerFlags): Promise<Settings> {
  const { config, port, host, token, publicUrl, deadline, db, speed, strictUrls } = flags;
  const typed = {
    port,
    host,
    token: token || undefined,
    public_url: publicUrl,
    deadline,
    db,
    speed,
    strict_urls: strictUrls,
  };
  const result = check(options, Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== undefined)));
  if ("problems" in result) {
    throw badInput(
      result.problems.map(({ path, cause }) => `--${String(path[0]).replace("_", "-")}: ${cause}`).join("\n"),
    );
  }
  if (config === undefined) return result.value;
  const { readConfigFile } = await import("../../shared/config/config-file.ts");
  return { ...readConfigFile(config, process.env), ...result.value };
}
