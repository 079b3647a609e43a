# When a handler's 200 is lost on the way back, the provider sends the event again. The handler has to
# answer 2xx to that duplicate, and must not do the work a second time.
name: A lost acknowledgement brings a duplicate, with one effect
needs: [retries]
endpoints:
  shop: {}
steps:
  - fault: { endpoint: shop, event: paid, kind: lost_ack, times: 1 }
  - pay: { amount: 150000, as: order }
  - expect: { endpoint: shop, payment: order, event: paid, status: retrying, received: 1 }
  - drain
  - expect: { endpoint: shop, payment: order, event: paid, status: delivered, effects: 1 }
