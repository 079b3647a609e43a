// Makes PHP follow. A function that has to change is disabled in an ini file, and defined again in functions.php.

import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { parsedOrUndefined } from "../../shared/json.ts";
import { packagePath } from "../../shared/package-info.ts";

export interface Php {
  version: number;
  binary: string;
  hasOpcache: boolean;
  /** The user's own list of authorities. */
  caFile: string;
  canPreload: boolean;
}

const DESCRIBE = `echo "\\n", json_encode([
  "version" => PHP_VERSION_ID,
  "binary" => PHP_BINARY,
  "hasOpcache" => extension_loaded("Zend OPcache"),
  "caFile" => ini_get("curl.cainfo") ?: ini_get("openssl.cafile") ?: "",
]);`;

const preloading = (file: string) => [
  "opcache.enable=1",
  "opcache.enable_cli=1",
  `opcache.preload="${file}"`,
  ...(process.getuid?.() === 0 ? [`opcache.preload_user=${userInfo().username}`] : []),
];

/** The PHP that the command names, or else the one on the PATH. */
export async function findPhp(command: string, env: NodeJS.ProcessEnv, cwd: string): Promise<Php | undefined> {
  const binary = /(?<=^|[\s"'])(?:[\w./-]*\/)?php[\d.]*(?=["']?\s)/.exec(command)?.[0] ?? "php";
  const ask = (...words: string[]) =>
    promisify(execFile)(binary, words, { env, cwd, timeout: 10_000 }).then(
      ({ stdout }) => stdout.split("\n").at(-1) ?? "",
      () => "",
    );
  const trial = ["zend_extension=opcache", ...preloading(packagePath("preload/intercept/preload.php"))];
  const [described, preloaded] = await Promise.all([
    ask("-r", DESCRIBE),
    ask(...trial.flatMap((setting) => ["-d", setting]), "-r", 'echo "\\n", function_exists("hookladder_setting");'),
  ]);
  const php = parsedOrUndefined(described) as Php | undefined;
  return php && { ...php, canPreload: preloaded === "1" };
}

/** Gives the variables that point PHP at its files. */
export function preparePhp(php: Php | undefined, folder: string, bundle: string, isOffline: boolean) {
  const replaced = [
    "curl_setopt_array",
    "curl_exec",
    "stream_context_create",
    ...(isOffline ? ["fsockopen", "stream_socket_client"] : []),
  ];
  // Before PHP 8, a disabled function can't be defined again.
  const replaces = php !== undefined && php.version >= 80_000;
  const preloads = replaces && php.canPreload;
  // `${name}` is the value that the user's own files gave, since this one is read last.
  const ini = [
    `curl.cainfo='${bundle}'`,
    `openssl.cafile='${bundle}'`,
    `hookladder.auto_prepend_file="\${auto_prepend_file}"`,
    `auto_prepend_file='${join(folder, "prepend.php")}'`,
    isOffline && "sendmail_path='exit 1'",
    replaces && `disable_functions="\${disable_functions},${replaced.join(",")}"`,
    preloads && !php.hasOpcache && "zend_extension=opcache",
    ...(preloads ? [`hookladder.preload="\${opcache.preload}"`, ...preloading(join(folder, "preload.php"))] : []),
  ];
  const [iniFolder, wrapper] = [join(folder, "php"), join(folder, "bin/php")];
  mkdirSync(iniFolder);
  writeFileSync(join(iniFolder, "hookladder.ini"), ini.filter(Boolean).join("\n"));
  const isWrapped = replaces && !preloads && process.platform !== "win32";
  if (isWrapped) {
    writeFileSync(join(folder, "php-binary"), php.binary);
    renameSync(join(folder, "php.sh"), wrapper);
    chmodSync(wrapper, 0o755);
  }
  return ({ PHP_INI_SCAN_DIR: given }: NodeJS.ProcessEnv) => ({
    // An empty entry stands for PHP's usual folder.
    PHP_INI_SCAN_DIR: given === "" ? iniFolder : `${given ?? ""}${delimiter}${iniFolder}`,
    // Laravel and Symfony start their server with this.
    ...(isWrapped && { PHP_BINARY: wrapper }),
  });
}
