// The application's own database. Hookladder only reads there, except for the user's `sql` steps.

import { badInput, cannotRun, codeOf, HookladderError, messageOf } from "../../shared/errors.ts";
import { isTree, type Tree } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import type { DatabaseAddress } from "./address.ts";
import { type CatalogRow, type Table, tablesIn } from "./catalog.ts";
import type { Bound, Driver } from "./driver.ts";
import { type Row, rowOf } from "./rows.ts";
import { variableFor, withPlaceholders } from "./statement.ts";

const DRIVERS = {
  sqlite: () => import("./sqlite.ts"),
  postgres: () => import("./postgres.ts"),
  mysql: () => import("./mysql.ts"),
};

const asBound = (value: unknown) => (isTree(value) ? JSON.stringify(value) : (value as Bound));

function asJson(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString("hex") : value;
}

/** A refusal at each of a name's addresses has no message of its own. */
const causeOf = (error: unknown) => excerpt(messageOf(error) || (codeOf(error) ?? ""), 400);

export class AppDatabase {
  #driver: Promise<Driver> | undefined;

  constructor(
    readonly address: DatabaseAddress,
    private readonly limitMs: number,
  ) {}

  /** Each `:name` in the statement is bound to its value, and never written into it. */
  async query(sql: string, values: Tree): Promise<Tree[]> {
    const driver = await this.driver();
    const { statement, names } = withPlaceholders(sql, this.address.kind, driver.placeholder);
    const bound = names.map((name) => {
      const variable = variableFor(name, Object.keys(values));
      if (!variable) throw badInput(`:${name} has no value here`);
      return asBound(values[variable]);
    });
    const rows = await driver.query(statement, bound).catch((error) => {
      if (error instanceof HookladderError) throw error;
      throw cannotRun("command_failed", `${excerpt(sql)}\n${this.address.shown} says: ${causeOf(error)}`);
    });
    return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, asJson(value)])));
  }

  /** For our own statements. */
  async read(statement: string, values: Bound[] = []): Promise<Row[]> {
    const rows = await (await this.driver()).read(statement, values).catch((error) => this.#fail("read", error));
    return rows.map(rowOf);
  }

  async tables(): Promise<Map<string, Table>> {
    const driver = await this.driver();
    return tablesIn((await this.read(driver.catalog)) as CatalogRow[], driver);
  }

  /** Once the application has started, since that may be what makes the tables. */
  async requireTables(): Promise<void> {
    if ((await this.tables()).size === 0)
      throw cannotRun(
        "database_empty",
        `app.database: ${this.address.shown} has no tables. Run the migrations in app.setup, and check that the application uses this database.`,
      );
  }

  /** Makes writes to a SQLite file fail, until the function that it gives is called. */
  async lock(): Promise<(() => void) | undefined> {
    return (await this.driver()).lock?.().catch((error) => this.#fail("lock", error));
  }

  async close(): Promise<void> {
    // A server that is down has closed its connections already.
    await this.#driver?.then((driver) => driver.close()).catch(() => {});
  }

  #fail(doing: string, error: unknown): never {
    throw cannotRun("database_unreachable", `app.database: can't ${doing} ${this.address.shown}: ${causeOf(error)}`);
  }

  driver(): Promise<Driver> {
    const { kind, location } = this.address;
    this.#driver ??= DRIVERS[kind]().then(({ connect }) => connect(location, this.limitMs));
    return this.#driver;
  }
}
