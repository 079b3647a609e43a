import { isUtf8 } from "node:buffer";
import { sign } from "../../gateways/sign.ts";
import { readBytes } from "../../harness/capture/read.ts";
import { curlCommand } from "../../shared/curl.ts";
import { badInput } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { inputPath, timeFlag, urlFlag } from "../flags/capture.ts";
import { print } from "../output/print.ts";

interface SignFlags {
  secret?: string;
  gateway?: string;
  curl?: boolean;
  url?: string;
  id?: string;
  at?: string;
  json?: boolean;
}

export async function signFile(path: string | undefined, flags: SignFlags): Promise<void> {
  const { secret, gateway, id, curl } = flags;
  if (!secret) throw badInput("Give the secret to sign with, as --secret or HOOKLADDER_SECRET.");
  const at = await timeFlag(flags.at);
  const typedUrl = flags.url ?? (curl ? "localhost:3000/webhook" : undefined);
  const url = typedUrl === undefined ? undefined : await urlFlag("--url", typedUrl);
  const bytes = await readBytes(inputPath(path, "the body"));
  if (bytes.length > LIMITS.requestBytes) throw badInput(`The body is over the limit of ${LIMITS.requestBytes} bytes.`);
  if (!isUtf8(bytes)) throw badInput("The body is signed byte for byte, and this file isn't UTF-8. Save it as that.");
  const given = bytes.toString();
  if (given.startsWith("\ufeff"))
    throw badInput(
      "The body is signed byte for byte, and this file begins with a byte-order mark, which no gateway sends. Save it without.",
    );
  const request = await sign({
    gateway,
    secret,
    id,
    url,
    body: given,
    at: at === undefined ? undefined : new Date(at),
  });
  print(flags, request, () =>
    curl && url
      ? curlCommand({ url, ...request })
      : [
          ...Object.entries(request.headers).map((pair) => pair.join(": ")),
          ...(request.body === given ? [] : ["", request.body]),
        ],
  );
}
