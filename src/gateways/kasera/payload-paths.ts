/** Every path in a payment event's body, with the kind of value that the provider puts there. */
export const PAYLOAD_PATHS: Readonly<Record<string, "text" | "amount" | "boolean" | "object">> = {
  id: "text",
  type: "text",
  livemode: "boolean",
  created_at: "text",
  data: "object",
  "data.payment_request_id": "text",
  "data.external_id": "text",
  "data.merchant_ref": "text",
  "data.amount": "amount",
  "data.currency": "text",
  "data.status": "text",
  "data.paid_at": "text",
  "data.customer": "object",
  "data.customer.name": "text",
  "data.customer.email": "text",
  "data.customer.phone": "text",
};

type Tree = Record<string, unknown>;

/** A copy of `tree` with one value replaced. Parents that are absent are created. */
function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const parent = (tree instanceof Object ? tree : {}) as Tree;
  return { ...parent, [key]: withValue(parent[key], rest, value) };
}

export function withValues(payload: Tree, values: Tree): Tree {
  return Object.entries(values).reduce(
    (tree, [path, value]) => withValue(tree, path.split("."), value) as Tree,
    payload,
  );
}
