# For a while after a rotation a request has two signatures, and the handler's own may be either of them.
name: The handler finds its secret in either signature of a rotation
needs: [rotation]
endpoints:
  shop: {}
steps:
  # The handler hasn't been given the new secret yet, so its entry is the second.
  - rotate: shop
  - pay: { amount: 150000, as: second }
  - expect: { endpoint: shop, payment: second, event: paid, status: delivered, attempts: 1, signatures: 2 }
  # Rotating back to the handler's secret makes its entry the first.
  - rotate: { endpoint: shop, back: true }
  - pay: { amount: 150000, as: first }
  - expect: { endpoint: shop, payment: first, event: paid, status: delivered, attempts: 1, signatures: 2 }
  - expect: { endpoint: shop, effects: 1 }
