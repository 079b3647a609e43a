/** What hookladder.yaml needs to see inside the shop. They are off unless TEST_ROUTES is set. */
export function addTestRoutes(app, db) {
  app.get("/test/orders/:id", ({ params: { id } }) => ({
    effects: db.prepare("SELECT count(*) FROM shipments WHERE order_id = ?").pluck().get(id),
    state: db.prepare("SELECT paid FROM orders WHERE id = ?").pluck().get(id) ? "paid" : "unpaid",
  }));

  app.get("/test/books-balance", (_, reply) => {
    const { paid, shipped } = db
      .prepare("SELECT (SELECT count(*) FROM orders WHERE paid) AS paid, (SELECT count(*) FROM shipments) AS shipped")
      .get();
    return reply.code(paid === shipped ? 200 : 500).send(`${paid} paid, ${shipped} shipped`);
  });

  // SQLite has no server to stop, so every write is made to fail.
  app.post("/test/database/:state", ({ params: { state } }) => {
    db.pragma(`query_only = ${state === "down" ? "ON" : "OFF"}`);
    return state;
  });
}
