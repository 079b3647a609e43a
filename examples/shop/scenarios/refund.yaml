name: An unresolved refund isn't tried again
steps:
  - pay: { method: card, as: order }
  - next_refund: unresolved
  - exec: { run: "POST /orders/${HOOKLADDER_EXTERNAL_ID}/refund", payment: order }
  - expect: { payment: order, refunded: 150000 }
  - resolve_refund: failed
  - exec: { run: "POST /orders/${HOOKLADDER_EXTERNAL_ID}/refund", payment: order }
  - expect: { payment: order, refunded: 0 }
