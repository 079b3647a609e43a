# Endpoints get their copies in no fixed order, so the ledger can't assume that the shop already knows.
name: The ledger hears of a payment before the shop
gateway: kasera
endpoints:
  shop: {}
  ledger: {}
steps:
  - fault: { endpoint: shop, kind: delay, by: 5m }
  - pay
  - expect: { endpoint: ledger, status: delivered, effects: 1 }
  - expect: { endpoint: shop, status: pending, attempts: 0 }
  - drain
  - expect: { endpoint: shop, status: delivered, attempts: 1, delivered_after: 5m, after: ledger }
