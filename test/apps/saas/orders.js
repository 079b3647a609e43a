// With ORDERS set, the service also sells single parcels.
import { randomUUID } from "node:crypto";

export function sellOrders(app, routes) {
  app.db.exec("CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, session TEXT UNIQUE, paid INTEGER DEFAULT 0)");
  routes["POST /orders"] = async () => {
    const id = randomUUID();
    const price_data = { currency: "usd", unit_amount: 2500, product_data: { name: "Coffee" } };
    const order = { mode: "payment", client_reference_id: id, line_items: [{ quantity: 1, price_data }] };
    const session = await app.stripe.checkout.sessions.create({ ...order, success_url: "https://example.com/thanks" });
    app.put("orders", { id, session: session.id });
    return [200, { url: session.url }];
  };
  const { receive } = app;
  app.receive = async (event) => {
    const { id, mode } = event.data.object;
    if (mode !== "payment") return receive(event);
    const { payment_status } = await app.stripe.checkout.sessions.retrieve(id);
    if (payment_status === "paid") app.run("UPDATE orders SET paid = 1 WHERE session = ?", id);
  };
}
