import { quote } from "shlex";
import { curlCommand } from "../../src/shared/curl.ts";

const headOf = (headers, end) =>
  ["POST /hook HTTP/1.1", ...Object.entries(headers).map((pair) => pair.join(": ")), "", ""].join(end);
const ansi = (text) =>
  `$'${text.replace(/[\\']/g, "\\$&").replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`)}'`;
export const harEntry = ({ headers, body }) => ({
  request: {
    method: "POST",
    url: "http://localhost/hook",
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    postData: { text: body },
  },
});

function chunked({ headers, body }) {
  const bytes = Buffer.from(body);
  const chunks = [bytes.subarray(0, 37), bytes.subarray(37)].flatMap((chunk) => [
    `${chunk.length.toString(16)}\r\n`,
    chunk,
    "\r\n",
  ]);
  return Buffer.concat(
    [headOf({ ...headers, "Transfer-Encoding": "chunked" }, "\r\n"), ...chunks, "0\r\n\r\n"].map((part) =>
      Buffer.from(part),
    ),
  );
}

const raw = ({ headers, body }) => headOf({ ...headers, "Content-Length": Buffer.byteLength(body) }, "\r\n") + body;

/** The ways in which one request, `{ headers, body }`, gets saved. */
export const SAVED_AS = {
  raw,
  "raw with LF and no length": ({ headers, body }) => headOf(headers, "\n") + body,
  "raw with a mark, blank lines and an editor's newline": (request) => `\ufeff\r\n\n${raw(request)}\n`,
  "raw in UTF-16": (request) => Buffer.from(`\ufeff${raw(request)}`, "utf16le"),
  "raw from HTTP/2": (request) => raw(request).replace("HTTP/1.1", "HTTP/2"),
  chunked,
  "the dashboard's curl": (request) => curlCommand({ url: "http://localhost/hook", ...request }),
  "a browser's curl": ({ headers, body }) =>
    [
      "curl 'http://localhost/hook'",
      "-XPOST",
      ...Object.entries(headers).map((pair) => `-H ${quote(pair.join(": "))}`),
      `--data-raw ${ansi(body)}`,
      "--compressed ;",
    ].join(" \\\r\n  "),
  "curl in double quotes": ({ headers, body }) =>
    `$ curl --url localhost/hook ${Object.entries(headers)
      .map((pair) => `--header "${pair.join(":")}"`)
      .join(" ")} -d "${body.replace(/["\\$`]/g, "\\$&")}" | jq`,
  HAR: (request) =>
    JSON.stringify({ log: { entries: [{ request: { method: "GET", url: "http://localhost/" } }, harEntry(request)] } }),
};
