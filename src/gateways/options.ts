import * as z from "zod";
import { validate } from "../shared/input/validate.ts";
import type { Tree } from "../shared/paths.ts";
import type { Gateway } from "./gateway.ts";

export const optionsSchemaOf = ({ options, title }: Gateway): z.ZodType =>
  options?.schema ??
  z.record(z.string(), z.unknown()).refine((given) => Object.keys(given).length === 0, `${title} has no options`);

export function withOptions(gateway: Gateway, given: Tree | undefined): Gateway {
  if (!given) return gateway;
  const { gateway_options } = validate(z.object({ gateway_options: optionsSchemaOf(gateway) }), {
    gateway_options: given,
  });
  return gateway.options?.with(gateway_options as Tree) ?? gateway;
}
