// Only the shop's own text goes into these pages. Anything from a request would need escaping.

const STANDINGS = {
  paid: "Paid, and on its way",
  waiting: "Waiting for your payment",
  failed: "The payment failed",
  expired: "The payment has expired",
  canceled: "The payment was cancelled",
  refunded: "Refunded",
  unrefunded: "The refund failed, so the order stays paid",
  refunding: "Your refund is being looked into",
};

const page = (reply, body) =>
  reply
    .type("text/html; charset=utf-8")
    .send(`<!doctype html><meta name="viewport" content="width=device-width"><title>Example shop</title>${body}`);

const button = (path, label) => `<form method="post" action="${path}"><button>${label}</button></form>`;

const BACK = '<p><a href="/">Back to the shop</a></p>';

export const productPage = (reply, product) => page(reply, `<h1>${product.name}</h1>${button("/orders", "Buy")}`);

export function orderPage(reply, id, standing) {
  // The buyer can be back before the webhook is, so a waiting page looks again.
  if (standing === "waiting") reply.header("Refresh", "1");
  const refund = standing === "paid" ? button(`/orders/${id}/refund`, "Refund") : "";
  return page(reply, `<h1>${STANDINGS[standing]}</h1><p>${id}</p>${refund}${BACK}`);
}

export const troublePage = (reply, status, text) => page(reply.code(status), `<h1>Sorry</h1><p>${text}</p>${BACK}`);
