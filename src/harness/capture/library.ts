import * as z from "zod";
import { loadSigning } from "../../gateways/list.ts";
import * as field from "../../shared/input/fields.ts";
import { validate } from "../../shared/input/validate.ts";
import { captureOf } from "./capture.ts";
import { parseCapture } from "./read.ts";
import { requireGatewayName, type VerifyResult, verifyCapture } from "./verify.ts";

const bytes = z.union([z.string(), z.instanceof(Uint8Array)]).transform((given) => Buffer.from(given));
const headers = z.union([
  z.instanceof(Headers).transform((given) => Object.fromEntries(given)),
  z.record(z.string(), z.union([z.string(), z.array(z.string())]).optional()),
]);

const verifyOptions = z
  .strictObject({
    capture: bytes.optional(),
    request: z.int().min(1).optional(),
    headers: headers.default({}),
    body: bytes.optional(),
    url: field.endpointUrl.optional(),
    secret: z.union([field.secret.transform((one) => [one]), z.array(field.secret).min(1)]),
    gateway: z.string().optional(),
    at: z.union([z.date().transform(Number), field.instant]).optional(),
  })
  .refine(
    ({ capture, body }) => (capture === undefined) !== (body === undefined),
    "give either `capture`, or `headers` and `body`",
  );

export type VerifyOptions = z.input<typeof verifyOptions>;

/** Does what `hookladder verify` does. It resolves whether or not the request verifies. */
export async function verify(options: VerifyOptions): Promise<VerifyResult> {
  const {
    capture: text,
    request,
    headers,
    body = Buffer.alloc(0),
    url,
    secret: secrets,
    gateway,
    at,
  } = validate(verifyOptions, options);
  const pairs = Object.entries(headers).flatMap(([name, value = []]) =>
    [value].flat().map((each): [string, string] => [name, each]),
  );
  const read = text ? parseCapture(text, "the text", request) : captureOf("http://localhost/", pairs, body);
  const capture = { ...read, url: url ?? read.url };
  return verifyCapture(await loadSigning(await requireGatewayName(capture, gateway)), capture, { secrets, at });
}
