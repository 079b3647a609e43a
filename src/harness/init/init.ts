import { existsSync, writeFileSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { quote } from "shlex";
import type { Gateway } from "../../gateways/gateway.ts";
import { DEFAULT_GATEWAY, gatewaysUsedBy, loadGateway } from "../../gateways/list.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import { slugOf } from "../../shared/text.ts";
import { CONFIG_NAMES } from "../../shared/vocabulary.ts";
import { FILL_IN } from "../app/problems.ts";
import { configText } from "./config-text.ts";
import { databaseIn } from "./databases.ts";
import { checkoutPath, fixedPort, subscribingIn, webhookPaths } from "./routes.ts";
import { servicesIn } from "./services.ts";
import { exampleEnvOf, foldersOf, readerOf, sourcesOf } from "./sources.ts";
import { dependenciesOf, stackOf } from "./stacks.ts";
import { signsWithKey, valuesFor, variablesIn } from "./variables.ts";

export interface InitResult {
  file: string;
  stack: string | null;
  gateway: string;
  /** What is left to fill in. */
  todo: string[];
}

const MOST_FOLDERS = 20;

async function study(root: string, folder: string, chosen: Gateway | undefined) {
  const read = readerOf(join(root, folder));
  const sources = sourcesOf(join(root, folder));
  const exampleEnv = exampleEnvOf(read) || exampleEnvOf(readerOf(root));
  const schema = read("prisma/schema.prisma") ?? "";
  const names = variablesIn([...sources, { path: "schema.prisma", text: schema }], exampleEnv);
  const dependencies = dependenciesOf(read);
  const settings = [exampleEnv, schema, read("config/database.yml")].join("\n");
  const clues = { name: slugOf(basename(resolve(root))), settings, dependencies, sources, names };
  const byLibrary = await gatewaysUsedBy(dependencies);
  // An application may call the API with no library.
  const hosts = sources.flatMap(({ text }) => text.match(/https:\/\/(?:api|app|pay)\.[\w.]+/g) ?? []);
  const gateways = byLibrary.length > 0 ? byLibrary : await gatewaysUsedBy([...names, ...hosts].join("\n"));
  const gateway = chosen ?? (await loadGateway(gateways[0]));
  const webhooks = webhookPaths(sources, gateway.api?.sdkPattern ?? /\bsvix\b|webhook-id/i);
  const stack = stackOf(read);
  const score = (stack ? 1 + 2 * Number(webhooks.length > 0) : 0) + 2 * Number(byLibrary.length > 0);
  return { folder, sources, names, gateways, gateway, webhooks, stack, score, clues };
}

/** The folder that holds the server. A front end depends on a gateway's library too, but has no handler. */
async function findApplication(root: string, chosen: Gateway | undefined) {
  let best = await study(root, ".", chosen);
  for (const folder of foldersOf(root).slice(1, MOST_FOLDERS)) {
    const other = await study(root, folder, chosen);
    if (other.score > best.score) best = other;
  }
  return best;
}

/** Writes a config file for the project in `root`. It never replaces one. */
export async function initProject(root: string, chosen: string | undefined): Promise<InitResult> {
  const existing = CONFIG_NAMES.find((name) => existsSync(join(root, name)));
  if (existing)
    throw badInput(
      `${existing} already exists, and is left as it is. Move it away to have a new one written.`,
      "file_exists",
    );

  const found = await findApplication(root, chosen === undefined ? undefined : await loadGateway(chosen));
  const { folder, sources, names, gateways, webhooks, stack } = found;
  const { api } = found.gateway;
  const gateway = chosen ?? gateways[0] ?? DEFAULT_GATEWAY;
  const inFolder = (command: string | undefined) =>
    command && (folder === "." ? command : `cd ${quote(folder)} && ${command}`);

  const [database, services] = [databaseIn(found.clues), servicesIn(found.clues)];
  const env = { ...valuesFor(names, found.gateway), ...database?.env, ...services.env, ...stack?.env };
  const lacking = ["SECRET", ...(api && !signsWithKey(api) ? ["API_KEY"] : [])].filter(
    (kind) => !Object.values(env).includes(`\${HOOKLADDER_${kind}}`),
  );
  for (const kind of lacking) env[`${FILL_IN}_${kind}`] = `\${HOOKLADDER_${kind}}`;
  const takesPort = stack?.start.includes("$PORT") || names.includes("PORT") || Object.values(env).includes(`\${PORT}`);
  const port = takesPort ? undefined : fixedPort(sources);
  for (const [name, value] of Object.entries(env)) if (port) env[name] = value.replace(`\${PORT}`, port);
  const [path, ...otherPaths] = webhooks;
  const subscribing = found.gateway.model.subscriptions && subscribingIn(sources, found.clues.dependencies);
  const checkout = checkoutPath(sources);
  const sellsOrders = !subscribing || (checkout !== undefined && checkout !== subscribing.path);

  const [file] = CONFIG_NAMES;
  const text = configText({
    gateway,
    hasApi: api !== undefined,
    start: inFolder(stack?.start) ?? FILL_IN,
    startNote: stack?.note,
    setup: inFolder(stack?.setup),
    env,
    otherNames: names.filter((name) => !(name in env) && name !== "PORT"),
    webhook: path === undefined ? FILL_IN : port ? `localhost:${port}${path}` : path,
    checkout,
    subscribing,
    sellsOrders,
    // A path that the source names counts from the application's folder.
    database:
      database && (/^\$|:\/\/|^\//.test(database.address) ? database.address : posix.join(folder, database.address)),
    services: services.hosts,
  });
  try {
    writeFileSync(join(root, file), text, { flag: "wx" });
  } catch (error) {
    throw cannotRun("file_unwritable", `Can't write ${file}: ${messageOf(error)}`);
  }

  const todo = [
    !chosen && gateways.length === 0 && "gateway: no gateway's library was found, so this is the default. Check it.",
    !chosen &&
      gateways.length > 1 &&
      `gateway: the project also uses ${gateways.slice(1).join(" and ")}. Each needs a config file of its own.`,
    !stack?.isSure &&
      `app.start: ${stack ? "this is a guess. Check it." : "the command that starts your application on $PORT."}`,
    ...lacking.map(
      (kind) =>
        `app.env: rename ${FILL_IN}_${kind} to the variable that holds your ${kind === "SECRET" ? "webhook secret" : "API key"}.`,
    ),
    path === undefined && "app.webhook: the path of your handler.",
    otherPaths.length > 0 && `app.webhook: this is a guess. It could also be ${otherPaths.slice(0, 3).join(" or ")}.`,
    database?.todo && `app.database: ${database.todo}`,
    subscribing && "gateway_options.prices: the amount and interval of each price that you sell.",
    subscribing &&
      `app.subscribe and app.access: how a user subscribes, and whether they have access.${subscribing.path ? ` A subscription seems to begin at ${subscribing.path}.` : ""}`,
    sellsOrders &&
      !database &&
      "app.database or app.probe: without one, nothing can see an order fulfilled twice, or never.",
    sellsOrders &&
      `app.new_order: the steps by which a buyer places an order.${checkout ? ` A payment seems to be made at ${checkout}.` : ""}`,
  ];
  return { file, stack: stack?.name ?? null, gateway, todo: todo.filter((line) => typeof line === "string") };
}
