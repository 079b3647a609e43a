# A retry can come hours after the payment. It is signed afresh, but the times in its body are old:
# a handler has to judge freshness by the signature's timestamp alone.
name: The handler takes a retry of an event that is ten hours old
needs: [retries]
start: 10h ago
endpoints:
  shop: {}
steps:
  - fault: { endpoint: shop, event: paid, kind: refuse, times: 1 }
  - pay: { amount: 150000, as: order }
  - expect: { endpoint: shop, payment: order, event: paid, status: retrying, received: 0 }
  - drain
  - expect: { endpoint: shop, payment: order, event: paid, status: delivered, received: 1, effects: 1 }
