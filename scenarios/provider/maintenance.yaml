# Each endpoint climbs its own ladder. The ledger is back at 08:00, but hears of a 02:00 payment only at 11:06,
# on the next rung. The shop never notices.
name: The ledger catches up after six hours of maintenance
gateway: kasera
start: 2026-12-25T02:00:00+07:00
endpoints:
  shop: {}
  ledger: {}
steps:
  - fault: { endpoint: ledger, kind: refuse, for: 6h }
  - pay: { amount: 150000, as: order }
  - expect: { endpoint: shop, status: delivered, attempts: 1 }
  - expect: { endpoint: ledger, status: retrying }
  - advance: 10h
  - expect: { endpoint: ledger, payment: order, status: delivered, attempts: 6, delivered_after: 9h06m, effects: 1 }
  - expect: { endpoint: shop, received: 1, effects: 1 }
