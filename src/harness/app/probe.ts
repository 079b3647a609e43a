import pMap from "p-map";
import * as z from "zod";
import { asText } from "../../gateways/signing/formats.ts";
import type { Probed, ProbeHook, Reading } from "../../shared/config/app.ts";
import { cannotRun } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { check } from "../../shared/input/validate.ts";
import { excerpt, times } from "../../shared/text.ts";
import { valueIn } from "./hook-text.ts";
import type { Hooks } from "./hooks.ts";
import type { Journal } from "./journal.ts";
import { HOOKS_AT_ONCE } from "./orders.ts";
import { outputOf } from "./shell.ts";

const count = field.orText((text) => (/^\d{1,9}$/.test(text) ? Number(text) : text), z.int().min(0));

const reading = z.union([
  z.object({
    effects: count,
    state: z
      .union([z.string(), z.number(), z.boolean()])
      .nullish()
      .transform((state) => (state === null || state === undefined ? undefined : String(state))),
  }),
  count.transform((effects): Reading => ({ effects })),
]);

/** Reads orders with the user's `probe` hook. */
export class Probe {
  readonly name: string;
  readonly #hook: ProbeHook;
  readonly #hooks: Hooks;
  readonly #secretOf: (endpoint: string) => string | undefined;
  readonly #journal: Journal | undefined;

  constructor(
    name: string,
    hook: ProbeHook,
    hooks: Hooks,
    secretOf: (endpoint: string) => string | undefined,
    journal?: Journal,
  ) {
    this.#journal = journal;
    this.name = name;
    this.#hook = hook;
    this.#hooks = hooks;
    this.#secretOf = secretOf;
  }

  readAll(orders: Probed[]): Promise<Reading[]> {
    return pMap(orders, (order) => this.read(order), { concurrency: HOOKS_AT_ONCE });
  }

  async read({ external_id, payment_id, endpoint }: Probed): Promise<Reading> {
    const secret = this.#secretOf(endpoint);
    const values = {
      HOOKLADDER_EXTERNAL_ID: external_id,
      HOOKLADDER_PAYMENT_ID: payment_id,
      HOOKLADDER_ENDPOINT: endpoint,
      ...(secret !== undefined && { HOOKLADDER_SECRET: secret }),
    };
    const given =
      typeof this.#hook === "string"
        ? outputOf(await this.#hooks.run(this.name, this.#hook, { values }))
        : await this.#hook({ external_id, payment_id, endpoint });
    const value = typeof given === "string" ? valueIn(given) : given;
    const result = check(reading, value);
    if ("value" in result) {
      this.#journal?.noteReading({ external_id, payment_id, endpoint }, result.value);
      return result.value;
    }
    const got = value === "" ? "it printed nothing" : `its last line was "${excerpt(asText(value))}"`;
    throw cannotRun(
      "command_output",
      `${this.name} has to print how many times the order was fulfilled, as a whole number or as {"effects": 1, "state": "paid"}; ${got}.`,
    );
  }

  /** A probe that says 1 whatever happens would pass any handler. */
  async requireUnfulfilled(orders: Probed[]): Promise<Reading[]> {
    const readings = await this.readAll(orders);
    const index = readings.findIndex(({ effects }) => effects > 0);
    if (index < 0) return readings;
    const said = `"${excerpt(orders[index]?.external_id ?? "")}" was fulfilled ${times(readings[index]?.effects ?? 0)}`;
    const advice =
      "It has to count only the order in HOOKLADDER_EXTERNAL_ID or HOOKLADDER_PAYMENT_ID, and that order has to be fresh.";
    throw cannotRun("probe_useless", `${this.name} says that ${said} before it was paid. ${advice}`);
  }
}
