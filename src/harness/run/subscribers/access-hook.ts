// Reads what `app.access` says of one subscriber.

import { cannotRun } from "../../../shared/errors.ts";
import { isTree, type Tree } from "../../../shared/paths.ts";
import { excerpt } from "../../../shared/text.ts";
import { valueIn } from "../../app/hook-text.ts";
import type { StepsResult } from "../../app/steps/steps.ts";
import type { Visitor } from "../../app/steps/visitor.ts";
import type { Access } from "../../verdict/access.ts";
import type { TestContext } from "../context.ts";

export const EFFECTS = "effects";
const REFUSALS = [401, 402, 403, 404];

const unreadable = (cause: string, { trail, output }: StepsResult) =>
  cannotRun(
    "command_output",
    `app.access ${cause}. It has to give JSON such as {"access": true}, or be a page that answers 2xx only to a subscriber.\n${trail.at(-1) ?? excerpt(output)}`,
  );

/** As JSON, SQL and a shell write them. A count is true unless it is 0. */
function truthOf(value: unknown): boolean | undefined {
  const text = String(value ?? false).toLowerCase();
  return /^(?:true|t|[1-9]\d*)$/.test(text) ? true : /^(?:false|f|0)$/.test(text) ? false : undefined;
}

function accessIn(result: StepsResult, said: Tree): boolean {
  const { answer, rows, failure, output } = result;
  if (answer && !("access" in said)) {
    if (!failure || answer.wasRedirected || REFUSALS.includes(answer.status ?? 0))
      return !failure && !answer.wasRedirected;
  } else if (rows && !("access" in said)) return rows.length > 0;
  if (failure && !("access" in said)) throw cannotRun("command_failed", failure);
  const access = truthOf("access" in said ? said.access : valueIn(output) || "nothing");
  if (access === undefined) throw unreadable("says neither true nor false", result);
  return access;
}

export async function readAccess({ hooks, settings }: TestContext, visitor: Visitor): Promise<Access> {
  const result = await hooks.run("app.access", settings.app.access ?? "", { visitor, mayFindNothing: true });
  if ((result.answer?.status ?? 0) >= 500) return { access: false, counts: {}, trouble: result.failure };
  const printed = valueIn(result.output);
  const said: Tree = { ...(isTree(printed) && printed), ...result.saved };
  const [access, effects] = [accessIn(result, said), Number(said.effects ?? 0)];
  if (!Number.isFinite(effects)) throw unreadable("gives effects that aren't a number", result);
  const plan = isTree(said.plan) ? JSON.stringify(said.plan) : said.plan?.toString();
  return { access, plan, counts: EFFECTS in said ? { [EFFECTS]: effects } : {} };
}
