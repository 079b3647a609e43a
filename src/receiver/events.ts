import * as z from "zod";

// Not strict: the provider may add fields and event types at any time.
export const anyEvent = z.object({ id: z.string().min(1), type: z.string() });
export const paidEvent = anyEvent.extend({
  livemode: z.boolean().optional(),
  data: z.object({
    payment_request_id: z.string().min(1),
    external_id: z.string().nullish(),
    amount: z.int().positive(),
    currency: z.literal("IDR"),
    status: z.literal("succeeded").optional(),
  }),
});

export type PaidEvent = z.infer<typeof paidEvent>;
