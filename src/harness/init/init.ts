import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { stringify } from "yaml";
import { DEFAULT_GATEWAY, gatewayNames, loadGateway } from "../../gateways/list.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import { CONFIG_NAMES } from "../../shared/vocabulary.ts";
import { gatewaysOf, type Stack, stackOf } from "./stacks.ts";

export interface InitResult {
  file: string;
  stack: string | null;
  gateway: string;
  /** What is left to fill in. */
  todo: string[];
}

const scalar = (text: string) => stringify(text, { lineWidth: 0 }).trim();

function configText(stack: Stack | undefined, gateway: string, hasApi: boolean, usesPreload: boolean): string {
  const api = `    # Your application has to call the simulator in place of the gateway.
    GATEWAY_BASE_URL: \${HOOKLADDER_URL}
    GATEWAY_API_KEY: \${HOOKLADDER_API_KEY}
`;
  return `# How \`hookladder test\` starts your application and sees inside it.

# \`hookladder gateways\` lists the choices. For any other sender, give a profile's path.
gateway: ${scalar(gateway)}

app:
  # It has to stay in the foreground, and listen on the port in $PORT.${stack?.note ? ` ${stack.note}` : ""}
  start: ${scalar(stack?.start ?? "./start-server")}

  # Rename these to the variables that your application reads.
  env:
    WEBHOOK_SECRET: \${HOOKLADDER_SECRET}
${hasApi ? api : ""}    # A folder that lasts for one run, and through its restarts.
    # DATABASE: \${HOOKLADDER_TMP}/test.db

${usesPreload ? "  # Points the gateway's Node SDK at the simulator. It has no setting for that.\n  preload: true\n\n" : ""}  # The path of your webhook handler.
  webhook: /webhook

  # A path that answers 2xx once it is ready. Without one, it is ready when the port accepts.
  # ready: /health

  # Each hook below is GET or POST with a path, or a shell command.

  # Makes one unpaid order. ${hasApi ? "Unless that creates a payment at the gateway, it" : "It"} has to answer
  # {"external_id": "order-1", "amount": 150000}.
  # new_order: POST /test/orders

  # Says how often an order was fulfilled, and its status: {"effects": 1, "state": "paid"}.
  # Count shipments or credits, not a flag: a flag can't say 2.
  # probe: GET /test/orders/\${HOOKLADDER_EXTERNAL_ID}

  # Succeeds when your books balance.
  # invariant: GET /test/books-balance

  # Take your database away, and bring it back.
  # break: docker compose stop db
  # repair: docker compose start db

# Scenario files or folders of your own.
# scenarios: [scenarios/]
`;
}

/** Writes a config file for the project in `folder`. It never replaces one. */
export async function initProject(folder: string, chosen: string | undefined): Promise<InitResult> {
  const read = (name: string) => {
    const path = join(folder, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile()
      ? legacyHookDecode(readFileSync(path), "utf-8")
      : undefined;
  };
  const existing = CONFIG_NAMES.find((name) => existsSync(join(folder, name)));
  if (existing)
    throw badInput(
      `${existing} already exists, and is left as it is. Move it away to have a new one written.`,
      "file_exists",
    );

  const stack = stackOf(read);
  const [found, ...others] = await gatewaysOf(read);
  const gateway = chosen ?? found ?? DEFAULT_GATEWAY;
  const isPlayed = chosen !== undefined || gatewayNames().includes(gateway);
  const played = isPlayed ? await loadGateway(gateway) : undefined;
  const [hasApi, usesPreload] = [
    played?.api !== undefined,
    played?.api?.preload !== undefined && stack?.name === "Node",
  ];
  const [file] = CONFIG_NAMES;
  try {
    writeFileSync(join(folder, file), configText(stack, gateway, hasApi, usesPreload), { flag: "wx" });
  } catch (error) {
    throw cannotRun("file_unwritable", `Can't write ${file}: ${messageOf(error)}`);
  }

  const todo = [
    !chosen && !found && `gateway: no gateway's library was found, so this is the default. Check it.`,
    !chosen &&
      others.length > 0 &&
      `gateway: the project also uses ${others.join(" and ")}. Each needs a config file of its own.`,
    !isPlayed && `gateway: ${gateway} isn't built in. Describe it in a profile, and give that file's path.`,
    !stack?.isSure &&
      `app.start: ${stack ? "this is a guess. Check it." : "the command that starts your application on $PORT."}`,
    "app.env: the names of the variables that your application reads.",
    "app.webhook: the path of your handler.",
    "app.new_order and app.probe: without them, nothing can see an order fulfilled twice, or never.",
  ];
  return { file, stack: stack?.name ?? null, gateway, todo: todo.filter((line) => typeof line === "string") };
}
