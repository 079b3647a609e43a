import { quote } from "shlex";
import type { SignedRequest } from "../../control/responses.ts";

export function curlCommand({ url, headers, body }: SignedRequest): string {
  const headerWords = Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`);
  return [`curl -i --globoff --path-as-is ${quote(url)}`, ...headerWords, `--data-raw ${quote(body)}`].join(" \\\n  ");
}
