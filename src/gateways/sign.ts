import * as z from "zod";
import { invalidField } from "../shared/errors.ts";
import * as field from "../shared/input/fields.ts";
import { gatewayFields } from "../shared/input/gateway-fields.ts";
import { validate } from "../shared/input/validate.ts";
import { isTree, type Tree, valueAt } from "../shared/paths.ts";
import { parseTarget } from "../shared/target.ts";
import { loadGateway } from "./list.ts";
import type { SignedRequest } from "./signing/request.ts";

const signOptions = z.strictObject({
  gateway: z.string().optional(),
  secret: z.string(),
  body: z.union([z.string(), z.custom<object>(isTree, "must be text or an object")]),
  id: z
    .string()
    .regex(/^[!-~]+$/, "must be ASCII characters without spaces")
    .optional(),
  at: z.union([z.date().transform(Number), field.instant]).optional(),
  url: field.endpointUrl.optional(),
});

export type SignOptions = z.input<typeof signOptions>;

/** The headers and body that a gateway would send. Text is signed byte for byte, unless the signature goes into it. */
export async function sign(options: SignOptions): Promise<SignedRequest> {
  const { gateway: name, body: given, id, at = Date.now(), url, ...rest } = validate(signOptions, options);
  const gateway = await loadGateway(name);
  const { signer, format, shape, ids } = gateway;
  const { secret } = validate(z.object({ secret: gatewayFields(gateway).secret }), rest);
  if (url === undefined && signer.traits.signsUrl)
    throw invalidField("url", `is required, since ${gateway.title} signs it`);
  const body = typeof given === "string" ? given : format.encode(given as Tree);
  if (signer.traits.signatureFields.length > 0 && !format.decode(body))
    throw invalidField("body", `must be a JSON object, since ${gateway.title} puts its signature there`);
  const inBody = shape.idPath && valueAt(format.decode(body), shape.idPath);
  const event = {
    id: id ?? (typeof inBody === "string" && /^[!-~]+$/.test(inBody) ? inBody : ids.event.make()),
    body,
    context: signer.contextIn(body),
  };
  const outgoing = signer.sign(event, { secrets: [secret], timeMs: at, url: url ? parseTarget(url).bare : "" });
  return { headers: outgoing.headers, body: outgoing.body };
}
