// What makes each runtime use the proxy and trust its authority: a folder of files, and variables that point there.

import { chmodSync, cpSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { packagePath } from "../../shared/package-info.ts";
import { type Php, preparePhp } from "./php.ts";
import { playedHosts, type Routing, type RunningProxy } from "./proxy.ts";
import { bundleWith, javaTrustStore } from "./trust.ts";

/** Adds to the variables that a process would have had. */
export type Intercepting = (env: NodeJS.ProcessEnv) => Record<string, string>;

const LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

const inBothCases = (name: string, value: string) => ({ [name]: value, [name.toUpperCase()]: value });

export function prepareRuntimes(
  folder: string,
  { port, tlsPort }: RunningProxy,
  routing: Routing & { folder: string },
  authority: string,
  php: Php | undefined,
): Intercepting {
  const { isOffline, allowedHosts, env: given, folder: workingFolder } = routing;
  const at = (name: string) => join(folder, name);
  function write(name: string, contents: string | Buffer): string {
    writeFileSync(at(name), contents);
    return at(name);
  }
  const trusted = (usersFile: string | undefined) =>
    bundleWith(authority, usersFile && resolve(workingFolder, usersFile));
  const bundle = (name: string, usersFile: string | undefined) => write(name, trusted(usersFile));

  cpSync(packagePath("preload/intercept"), folder, { recursive: true });
  chmodSync(at("bin/node"), 0o755);
  // The preloads read these by their line.
  write(
    "settings",
    [port, tlsPort, isOffline ? "offline" : "", playedHosts(routing).join(" "), allowedHosts.join(" ")].join("\n"),
  );
  write("hosts", "");
  write("ca.pem", authority);
  const forPhp = preparePhp(php, folder, bundle("php.pem", php?.caFile || given.SSL_CERT_FILE), isOffline);
  const trusting = {
    SSL_CERT_FILE: bundle("openssl.pem", given.SSL_CERT_FILE),
    CURL_CA_BUNDLE: bundle("curl.pem", given.CURL_CA_BUNDLE ?? given.SSL_CERT_FILE),
  };
  const java = [
    ...["http", "https"].flatMap((scheme) => [`-D${scheme}.proxyHost=127.0.0.1`, `-D${scheme}.proxyPort=${port}`]),
    `"-Djavax.net.ssl.trustStore=${write("java.jks", javaTrustStore(trusted(given.SSL_CERT_FILE)))}"`,
  ];
  const url = `http://127.0.0.1:${port}`;

  return (env) => {
    const before = (name: string, separator: string, own: string) => ({
      [name]: env[name] ? own + separator + env[name] : own,
    });
    return {
      ...inBothCases("https_proxy", url),
      ...inBothCases("http_proxy", url),
      // The user's own exemptions apply behind the proxy. Here they could exempt the gateway.
      ...inBothCases("no_proxy", LOOPBACK.join(",")),
      ...trusting,
      ...before("NODE_OPTIONS", " ", `--require ${JSON.stringify(at("node.cjs"))}`),
      ...(process.platform !== "win32" && before("PATH", delimiter, at("bin"))),
      // Or npm's own call would be listed as the application's.
      npm_config_update_notifier: "false",
      ...forPhp(env),
      ...before("PYTHONPATH", delimiter, at("python")),
      ...before("RUBYLIB", delimiter, at("ruby")),
      ...before("RUBYOPT", " ", "-rhookladder_intercept"),
      ...before("JAVA_TOOL_OPTIONS", " ", java.join(" ")),
    };
  };
}
