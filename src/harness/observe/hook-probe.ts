import * as z from "zod";
import { asText } from "../../gateways/signing/formats.ts";
import { cannotRun } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { check } from "../../shared/input/validate.ts";
import type { Tree } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import { valueIn } from "../app/hook-text.ts";
import { settingName } from "../app/settings.ts";
import { outputOf } from "../app/shell.ts";
import type { StepsResult } from "../app/steps/steps.ts";
import type { Probe, ProbeDependencies } from "./probe.ts";

const count = field.orText((text) => (/^\d{1,9}$/.test(text) ? Number(text) : text), z.int().min(0));

const probeAnswer = z.union([
  z.object({
    effects: count,
    state: z
      .union([z.string(), z.number(), z.boolean()])
      .nullish()
      .transform((state) => (state === null || state === undefined ? undefined : String(state))),
  }),
  count.transform((effects) => ({ effects, state: undefined })),
]);

/** An order may have no row until it is paid. Of several rows, the first could hide a second fulfilment. */
function valueOfRows(name: string, rows: Tree[]): unknown {
  if (rows.length > 1)
    throw cannotRun("command_output", `${name} gave ${rows.length} rows. It has to give one, as count(*) does.`);
  const [row = { effects: 0 }] = rows;
  const columns = Object.values(row);
  // A sum of no rows is null.
  return columns.length === 1 ? (columns[0] ?? 0) : { ...row, ...(row.effects === null && { effects: 0 }) };
}

function valueOfRun(name: string, ran: StepsResult): unknown {
  // First, since it throws for a hook that has failed.
  const output = outputOf(ran);
  if ("effects" in ran.saved) return ran.saved;
  return ran.rows ? valueOfRows(name, ran.rows) : valueIn(output);
}

const valueOfCall = (given: unknown) => (typeof given === "string" ? valueIn(given) : given);

/** Reads orders with the user's `probe` hook. */
export function hookProbe({ settings, hooks }: ProbeDependencies): Probe | undefined {
  const [hook, name] = [settings.app.probe, settingName(settings, "probe")];
  if (!hook) return undefined;
  return {
    name,
    canSee: true,
    async read(order) {
      const { named, ...call } = hooks.callAbout(order);
      const value =
        typeof hook === "function"
          ? valueOfCall(await hook(named))
          : valueOfRun(name, await hooks.run(name, hook, call));
      const result = check(probeAnswer, value);
      if ("value" in result) return { counts: { [name]: result.value.effects }, state: result.value.state };
      const got = value === "" ? "it printed nothing" : `its last line was "${excerpt(asText(value))}"`;
      throw cannotRun(
        "command_output",
        `${name} has to print how many times the order was fulfilled, as a whole number or as {"effects": 1, "state": "paid"}; ${got}.`,
      );
    },
  };
}
