// The fields whose valid values depend on the gateway.

import * as z from "zod";
import type { Tree } from "../paths.ts";
import * as field from "./fields.ts";
import type { ValueKind } from "./scalars.ts";
import { spellingHint } from "./spelling.ts";

/** What input is checked against. Every `Gateway` is one. */
export interface GatewayTerms {
  /** Those that an endpoint can choose from. */
  eventTypes: readonly [string, ...string[]];
  ping?: { type: string };
  /** The ways to pay that a caller can choose from. */
  methods?: readonly [string, ...string[]];
  /** Who a payment can read back as made by. The first is that of one made by hand. */
  sources?: readonly [string, ...string[]];
  /** The states that the merchant's account can be put in, and those that it starts with. */
  account?: { changes: z.ZodType<Tree>; configured: Tree };
  /** The versions that an endpoint's events can be written in. */
  apiVersion?: z.ZodType<string, string>;
  shape: { paths: Readonly<Record<string, ValueKind>>; idPath?: string };
  signer: { secretProblem(secret: string): string | undefined };
}

function checkPayloadValues({ paths, idPath }: GatewayTerms["shape"], values: Tree, context: z.RefinementCtx): void {
  const refuse = (path: string, message: string) => context.addIssue({ code: "custom", path: [path], message });
  for (const path of Object.keys(values).filter((key) => !Object.hasOwn(paths, key))) {
    refuse(path, `the payload has no such path; ${spellingHint(path, Object.keys(paths))}`);
  }
  const id = idPath && values[idPath];
  if (idPath && typeof id === "string" && !/^[!-~]{1,200}$/.test(id)) {
    refuse(idPath, "may be sent as a header too, so it must be 1 to 200 ASCII characters without spaces");
  }
}

/** Without a gateway they take what any gateway might. */
export function gatewayFields(gateway?: GatewayTerms) {
  const oneOf = (more: string[]): z.ZodType<string, string> =>
    gateway ? field.choice([...gateway.eventTypes, ...more]) : z.string().min(1);
  const chosenFrom = (choices: readonly [string, ...string[]] | undefined): z.ZodType<string, string> => {
    if (choices) return field.choice(choices);
    return gateway ? z.string().refine(() => false, "can't be chosen under this gateway") : z.string().min(1);
  };
  return {
    eventTypes: z.array(oneOf([])).min(1),
    /** The type of an event in the log, which may be a ping. */
    loggedType: oneOf(gateway?.ping ? [gateway.ping.type] : []),
    method: chosenFrom(gateway?.methods),
    source: chosenFrom(gateway?.sources),
    apiVersion: gateway?.apiVersion ?? chosenFrom(undefined),
    accountChanges: gateway?.account?.changes ?? z.record(z.string(), z.unknown()),
    secret: field.secret.superRefine((secret, context) => {
      const problem = secret && gateway?.signer.secretProblem(secret);
      if (problem) context.addIssue(problem);
    }),
    payloadValues: z
      .record(z.string(), z.unknown())
      .superRefine((values, context) => gateway && checkPayloadValues(gateway.shape, values, context))
      .describe('Changes to the event body by dotted path, such as {"data.amount": 1}'),
  };
}

export type GatewayFields = ReturnType<typeof gatewayFields>;

export const ANY_GATEWAY = gatewayFields();
