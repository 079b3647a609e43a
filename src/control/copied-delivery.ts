// What a run with `--server` hands over, so that its traffic shows in that server's log.
import * as z from "zod";
import * as field from "../shared/input/fields.ts";
import { DELIVERY_STATUSES } from "../shared/vocabulary.ts";
import { attempt, payment } from "./responses.ts";

export const copiedDelivery = z.object({
  endpoint_name: field.endpointName,
  mode: field.mode,
  event_id: z.string(),
  event_type: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  created_at: z.iso.datetime(),
  body: z.string(),
  payment: payment.pick({ id: true, status: true, amount: true, currency: true, external_id: true }).nullable(),
  attempts: z.array(attempt.omit({ acknowledged: true })),
});

export type CopiedDelivery = z.output<typeof copiedDelivery>;
