# Enabling an endpoint releases all that was held at once, days late. Each order is still fulfilled once.
name: The handler takes what was held for three days
needs: [holding]
start: 3 days ago
endpoints:
  shop: {}
steps:
  - disable: shop
  - pay: { amount: 150000, count: 3, as: orders }
  - advance: 3 days
  - expect: { endpoint: shop, payment: orders, event: paid, count: 3, status: held }
  - enable: shop
  - expect: { endpoint: shop, payment: orders, event: paid, status: delivered, attempts: 1, effects: 1 }
