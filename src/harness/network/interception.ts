// Makes a call to the gateway's real host reach the simulator, for the processes that are given its variables.

import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import type { Gateway } from "../../gateways/gateway.ts";
import { excerpt } from "../../shared/text.ts";
import type { OtherHost } from "../report/calls.ts";
import { foreignKeyIn, type OwnKeys } from "./keys.ts";
import { findPhp } from "./php.ts";
import { playedHosts, type Routing, startProxy } from "./proxy.ts";
import { type Intercepting, prepareRuntimes } from "./runtimes.ts";

export interface InterceptionSettings extends Routing, OwnKeys {
  gateway: Gateway;
  /** The one that starts the application. */
  command: string;
  /** Where the processes run, which the paths in their variables count from. */
  folder: string;
  onForeignKey?(key: string): void;
  onWarning?(warning: string): void;
}

export interface Interception {
  variablesFor: Intercepting;
  /** For setting up a runtime by hand. */
  provided: { HOOKLADDER_PROXY: string; HOOKLADDER_CA_FILE: string };
  otherHosts(): OtherHost[];
  warnings: ReadonlySet<string>;
  close(): void;
}

const MOST_HOSTS = 100;
/** A certificate has to name something, also where nothing is intercepted. */
const NO_HOST = "hookladder.invalid";

export async function intercept(settings: InterceptionSettings): Promise<Interception> {
  const [{ gateway, env }, hosts] = [settings, playedHosts(settings)];
  const [php, certificates] = await Promise.all([
    findPhp(settings.command, env, settings.folder),
    import("./authority.ts").then(({ issueCertificates }) => issueCertificates(hosts.length > 0 ? hosts : [NO_HOST])),
  ]);
  const warnings = new Set<string>();
  const seen = new Set<string>();
  function warn(warning: string): void {
    if (!warnings.has(warning)) settings.onWarning?.(warning);
    warnings.add(warning);
  }

  const proxy = await startProxy(settings, certificates, {
    onCall(headers) {
      const foreign = gateway.api && foreignKeyIn(headers, gateway.api, settings);
      if (!foreign) return {};
      settings.onForeignKey?.(foreign.key);
      if (foreign.isLive)
        warn(
          `The application called ${gateway.title} with a key that looks live. The call went to the simulator, but a test should not hold such a key.`,
        );
      if (foreign.isSigningKey)
        warn(
          `The application has a key of its own, and ${gateway.title} also signs with that key. Set its variable to \${HOOKLADDER_SECRET}, or it will refuse every event.`,
        );
      return { authorization: foreign.authorization };
    },
    onHost: (host, isRefused) =>
      void (seen.size < MOST_HOSTS && seen.add(`${isRefused ? "refused" : "called"} ${host}`)),
    onDistrust: () =>
      warn(
        `A program refused the certificate of the simulated ${gateway.title}. Have it trust the file in \${HOOKLADDER_CA_FILE}, or set its base URL to \${HOOKLADDER_URL}.`,
      ),
  });

  // Node names a preload by its real path.
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "hookladder-"));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const dismiss = onExit(remove, { alwaysLast: true });
  function close(): void {
    proxy.close();
    remove();
    dismiss();
  }
  try {
    return {
      variablesFor: prepareRuntimes(folder, proxy, settings, certificates.authority, php),
      provided: { HOOKLADDER_PROXY: `http://127.0.0.1:${proxy.port}`, HOOKLADDER_CA_FILE: join(folder, "ca.pem") },
      otherHosts() {
        const lines = new Set([...seen, ...(readFileSync(join(folder, "hosts"), "utf8").match(/.+/g) ?? [])]);
        return [...lines]
          .slice(0, MOST_HOSTS)
          .map((line) => ({ host: excerpt(line.replace(/^\w+ /, "")), refused: line.startsWith("refused") }));
      },
      warnings,
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
