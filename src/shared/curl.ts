import { quote } from "shlex";

export function curlCommand({
  url,
  headers,
  body,
}: {
  url: string;
  headers: Record<string, string>;
  body: string;
}): string {
  const headerWords = Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`);
  return [`curl -i --globoff --path-as-is ${quote(url)}`, ...headerWords, `--data-raw ${quote(body)}`].join(" \\\n  ");
}
