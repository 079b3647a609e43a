import { handler, simulator, tempFile } from "./servers.js";

export const PARTNER = `name: Partner
signature:
  content: "{timestamp}.{body}"
  header: X-Signature
  value: "t={timestamp},v1={signature}"
headers: { X-Event-Id: "{id}" }
ladder: [1m, 5m, 30m]
events:
  paid:
    body: { status: PAID, bill: { ref: "{external_id}", total: "{amount}" } }
`;

export const profileFile = (text = PARTNER) => tempFile("partner.yaml", text);

/** A simulator of this gateway with one endpoint, `shop`, on a recording handler. */
export async function playing(gateway, { secret, answer, ...options } = {}) {
  const [sim, shop] = [await simulator({ gateway, ...options }), await handler(answer)];
  const endpoint = await sim.endpoints.add({ name: "shop", url: shop.url, secret });
  return { sim, shop, secret: endpoint.secret };
}
